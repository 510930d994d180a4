package wekalr.trees;

import static wekalr.trees.Tolerance.reaches;

import weka.core.ContingencyTables;

/**
 * Examples with no missing value, whose weights are whole numbers of parts. With ones, halves or
 * quarters, Weka's sums are exact in any order, and so equal ours. With thirds they are within `drift`.
 */
final class WholeSample extends Sample {
  /** Up to this weight, a stretch of terms is made once for all nodes. */
  private static final int LIGHT = 64;

  final RowOrder order;
  final EntropyTable table;
  final double parts;
  /** The entered node's weight, in parts. */
  int total;

  /** By row: its weight, and below it its class. */
  private final long[] tags;
  /** A stretch for a weight has, at w, the sum of the two terms when w of it goes first. */
  private final long[] terms;

  private int filled;
  /** Where the stretches of terms start, for each class's weight and for the node's. */
  private final int[] starts;

  private int totalsStart;
  private final int[] cursors;

  WholeSample(Examples all, RowOrder order, int maxWeight, int parts) {
    super(all);
    this.order = order;
    this.parts = parts;
    table = EntropyTable.upTo(Math.max(LIGHT, maxWeight), parts);
    tags = new long[columns.rows];
    terms = new long[lightStart(LIGHT + 1) + 2 * maxWeight + all.classNames.length + 1];
    for (int weight = 0; weight <= LIGHT; weight++) {
      fillStretch(weight);
    }
    starts = new int[all.classNames.length];
    cursors = new int[all.classNames.length];
  }

  void startTree(Examples examples) {
    this.examples = examples;
    order.startTree(examples);
    for (int row : examples.rows) {
      tags[row] = (long) examples.weightOf[row] << 32 | examples.classOf[row];
    }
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
    filled = lightStart(LIGHT + 1);
    for (int i = 0; i < classes.size; i++) {
      starts[classes.present[i]] = stretchFor(classes.weights[classes.present[i]]);
    }
    totalsStart = stretchFor(total);
  }

  private int stretchFor(int weight) {
    return weight <= LIGHT ? lightStart(weight) : fillStretch(weight);
  }

  private static int lightStart(int weight) {
    return weight * (weight + 1) >> 1;
  }

  private int fillStretch(int weight) {
    long[] term = table.fixed;
    int start = filled;
    for (int first = 0; first < weight + 1; first++) {
      terms[start + first] = term[first] + term[weight - first];
    }
    filled += weight + 1;
    return start;
  }

  @Override
  double drift(Node node) {
    return (int) parts % 3 == 0 ? roundingOfSums(node.to - node.from) * node.weight : 0;
  }

  @Override
  void take(int feature) {
    order.sort(feature, node);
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
  void estimate(int firstCut, int lastCut) {
    int[] cursors = this.cursors;
    for (int i = 0; i < classes.size; i++) {
      cursors[classes.present[i]] = starts[classes.present[i]];
    }
    int[] sorted = this.sorted;
    long[] tags = this.tags;
    long[] terms = this.terms;
    long[] gains = this.gains;
    int side = totalsStart;
    long sum = terms[side];
    for (int at = from; at < lastCut; at++) {
      long tag = tags[sorted[at]];
      int weight = (int) (tag >>> 32);
      int cursor = cursors[(int) tag];
      cursors[(int) tag] = cursor + weight;
      sum += terms[cursor + weight] - terms[cursor];
      side += weight;
      gains[at + 1] = sum - terms[side];
    }
  }

  @Override
  long asEstimate(double bits) {
    return (long) (bits * ContingencyTables.log2 * total * EntropyTable.SCALE);
  }
}
