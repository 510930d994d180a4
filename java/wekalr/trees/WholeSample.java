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
  long scan(double gap, int firstCut, int lastCut) {
    int[] classOf = examples.classOf;
    int[] weightOf = examples.weightOf;
    for (int i = 0; i < classes.size; i++) {
      cursors[classes.present[i]] = starts[classes.present[i]];
    }
    int moved = 0;
    long sum = sideTerms[0];
    for (int at = from; at < firstCut - 1; at++) {
      moved += weightOf[sorted[at]];
      sum += move(classOf[sorted[at]], weightOf[sorted[at]]);
    }
    long highest = NO_CUT;
    long count = 0;
    int row = sorted[firstCut - 1];
    double lower = values[row];
    for (int cut = firstCut; cut <= lastCut; cut++) {
      moved += weightOf[row];
      sum += move(classOf[row], weightOf[row]);
      row = sorted[cut];
      double upper = values[row];
      long isCut = isCut(lower, upper, gap);
      lower = upper;
      count -= isCut;
      long gain = sum - sideTerms[moved] + (NO_CUT & ~isCut);
      gains[cut] = gain;
      highest = higher(highest, gain);
    }
    cuts = (int) count;
    return highest;
  }

  /** Moves weight of a class before the cut, and returns the change in its terms. */
  private long move(int label, int weight) {
    int cursor = cursors[label];
    cursors[label] = cursor + weight;
    return classTerms[cursor + weight] - classTerms[cursor];
  }

  @Override
  long asEstimate(double bits) {
    return (long) (bits * ContingencyTables.log2 * total * EntropyTable.SCALE);
  }
}
