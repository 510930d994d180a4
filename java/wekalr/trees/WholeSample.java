package wekalr.trees;

import static wekalr.trees.Tolerance.reaches;

import weka.core.ContingencyTables;

/**
 * Examples with no missing value, whose weights are whole numbers of parts. With ones, halves or
 * quarters, Weka's sums are exact in any order, and so equal ours. With thirds they are within `drift`.
 */
final class WholeSample extends Sample {
  final RowOrder order;
  final EntropyTable table;
  final double parts;
  /** The entered node's weight, in parts. */
  int total;

  /** A stretch for each class: at w, the sum of its two terms when w of it goes first. */
  private final long[] classTerms;
  /** The same for the two sides' totals. */
  private final long[] sideTerms;

  private final int[] starts; // by class, in classTerms
  private final int[] cursors;

  WholeSample(Examples all, RowOrder order, int maxWeight, int parts) {
    super(all);
    this.order = order;
    this.parts = parts;
    table = EntropyTable.upTo(maxWeight, parts);
    classTerms = new long[maxWeight + all.classNames.length];
    sideTerms = new long[maxWeight + 1];
    starts = new int[all.classNames.length];
    cursors = new int[all.classNames.length];
  }

  @Override
  void enter(Node node) {
    this.node = node;
    from = node.from;
    end = node.to;
    knownWeight = node.weight;
    classes.load(node, parts);
    total = classes.total;
    margin = table.margin(classes.size, total) * marginFactor;
    int start = 0;
    for (int i = 0; i < classes.size; i++) {
      int label = classes.present[i];
      starts[label] = start;
      fillTerms(classTerms, start, classes.weights[label]);
      start += classes.weights[label] + 1;
    }
    fillTerms(sideTerms, 0, total);
  }

  private void fillTerms(long[] into, int start, int weight) {
    long[] term = table.fixed;
    for (int first = 0; first <= weight; first++) {
      into[start + first] = term[first] + term[weight - first];
    }
  }

  @Override
  double drift(Node node) {
    return (int) parts % 3 == 0 ? roundingOfSums(node.to - node.from) * node.weight : 0;
  }

  @Override
  void take(int feature) {
    order.sort(feature, from, end);
    recall(feature);
  }

  @Override
  void recall(int feature) {
    values = columns.values[feature];
    sorted = order.lists[feature];
  }

  @Override
  int firstCutLeaving(double least) {
    int cut = from;
    for (int weight = 0; cut < end && !reaches(weight / parts, least, drift(node)); ) {
      weight += examples.weightOf[sorted[cut++]];
    }
    return cut;
  }

  @Override
  int lastCutLeaving(double least) {
    int cut = end;
    for (int weight = 0; cut > from && !reaches(weight / parts, least, drift(node)); ) {
      weight += examples.weightOf[sorted[--cut]];
    }
    return cut;
  }

  @Override
  long scan(int lastCut) {
    for (int i = 0; i < classes.size; i++) {
      cursors[classes.present[i]] = starts[classes.present[i]];
    }
    int[] classOf = examples.classOf;
    int[] weightOf = examples.weightOf;
    int[] sorted = this.sorted;
    int moved = 0;
    long sum = sideTerms[0];
    long highest = 0;
    for (int at = from; at < lastCut; at++) {
      int label = classOf[sorted[at]];
      int weight = weightOf[sorted[at]];
      int cursor = cursors[label];
      cursors[label] = cursor + weight;
      moved += weight;
      sum += classTerms[cursor + weight] - classTerms[cursor];
      long gain = sum - sideTerms[moved];
      gains[at + 1] = gain;
      highest = higher(highest, gain);
    }
    return highest;
  }

  @Override
  long asEstimate(double bits) {
    return (long) (bits * ContingencyTables.log2 * total * EntropyTable.SCALE);
  }
}
