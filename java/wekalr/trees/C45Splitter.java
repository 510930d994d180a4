package wekalr.trees;

import java.util.Arrays;
import weka.core.ContingencyTables;
import weka.core.Utils;

/**
 * Finds the split that Weka's J48 takes: the best gain ratio among the features of about average
 * gain or more. Comparisons go through Weka's Utils, which count differences under 1e-6 as none.
 */
final class C45Splitter {
  /** Values closer than this are not cut between. */
  private static final double LEAST_GAP = 1e-5;

  private final Examples examples;
  private final Columns columns;
  private final RowOrder order;
  private final Entropies entropies;
  private final CutScanner scanner;
  private final int leastInLeaf;
  private final boolean binary;
  private final boolean[] countsInAverage;
  private final int[] branchWeights;

  // By feature: its best split's gain (NaN if it has none), gain ratio, and place in its list.
  private final double[] gains;
  private final double[] ratios;
  private final int[] places;

  private int from;
  private int to;
  private double priorBits;

  C45Splitter(
      Examples examples, RowOrder order, Entropies entropies, int leastInLeaf, boolean binary) {
    this.examples = examples;
    this.columns = examples.columns;
    this.order = order;
    this.entropies = entropies;
    this.scanner = new CutScanner(entropies, examples.rows.length, examples.totalWeight);
    this.leastInLeaf = leastInLeaf;
    this.binary = binary;
    gains = new double[columns.width];
    ratios = new double[columns.width];
    places = new int[columns.width];
    branchWeights = new int[Arrays.stream(columns.levels).max().orElse(0) + 3];
    // A feature with very many levels stays out of the average, unless all are like that.
    countsInAverage = new boolean[columns.width];
    boolean anyCounts = false;
    for (int feature = 0; feature < columns.width; feature++) {
      countsInAverage[feature] = Utils.sm(columns.levels[feature], 0.3 * examples.rows.length);
      anyCounts |= countsInAverage[feature];
    }
    if (!anyCounts) {
      Arrays.fill(countsInAverage, true);
    }
  }

  /** For the node that `entropies` has entered. Null if it is to be a leaf. */
  Split find(int from, int to) {
    if (entropies.node.size < 2 || entropies.node.total < 2 * leastInLeaf) {
      return null;
    }
    this.from = from;
    this.to = to;
    scanner.startNode();
    priorBits = entropies.exactPrior() / ContingencyTables.log2;
    int leastOnSide = leastOnSide();
    double sum = 0;
    int counted = 0;
    for (int feature = 0; feature < columns.width; feature++) {
      gains[feature] = Double.NaN;
      int[] sorted = order.sorted(feature, from, to);
      if (columns.levels[feature] == 0) {
        rateCuts(feature, sorted, leastOnSide);
      } else if (binary) {
        rateEachLevel(feature, sorted);
      } else {
        rateAllLevels(feature, sorted);
      }
      if (!Double.isNaN(gains[feature]) && countsInAverage[feature]) {
        sum += gains[feature];
        counted++;
      }
    }
    int best = -1;
    for (int feature = 0; feature < columns.width && counted > 0; feature++) {
      if (gains[feature] >= sum / counted - 1e-3
          && Utils.gr(ratios[feature], best < 0 ? 0 : ratios[best])) {
        best = feature;
      }
    }
    return best < 0 ? null : splitOn(best);
  }

  /** The least weight on each side of a cut; more than the node has, if it has too few rows. */
  private int leastOnSide() {
    double least = 0.1 * entropies.node.total / examples.classNames.length;
    least = Utils.smOrEq(least, leastInLeaf) ? leastInLeaf : Utils.gr(least, 25) ? 25 : least;
    if (Utils.sm(to - from, 2 * least)) { // Weka counts rows here, not their weight
      return entropies.node.total;
    }
    return Utils.grOrEq((int) least, least) ? (int) least : (int) least + 1;
  }

  private void rateCuts(int feature, int[] sorted, int leastOnSide) {
    double[] values = columns.values[feature];
    int firstCut = from;
    for (int weight = 0; weight < leastOnSide; ) {
      weight += examples.weightOf[sorted[firstCut++]];
    }
    int lastCut = to;
    for (int weight = 0; weight < leastOnSide; ) {
      weight += examples.weightOf[sorted[--lastCut]];
    }
    if (firstCut > lastCut || values[sorted[firstCut - 1]] == values[sorted[lastCut]]) {
      return;
    }
    scanner.scan(sorted, from, lastCut);
    long highest = scanner.keepCuts(sorted, values, LEAST_GAP, firstCut, lastCut);
    if (scanner.cuts == 0) {
      return;
    }
    double penalty = Utils.log2(scanner.cuts) / entropies.node.total;
    if (highest + scanner.margin < scanner.asEstimate(penalty)) {
      return;
    }
    int best = bestCut(sorted, firstCut, lastCut, highest);
    double gain = gainAt(sorted, best) - penalty;
    if (!Utils.smOrEq(gain, 0)) {
      keep(feature, best, gain, ratioOfTwo(gain));
    }
  }

  /** Taken in order, a cut must beat the best one before it by 1e-6. -1 if none beats 0. */
  private int bestCut(int[] sorted, int firstCut, int lastCut, long highest) {
    long[] estimates = scanner.gains;
    long step = scanner.asEstimate(Utils.SMALL);
    long margin = scanner.margin;
    // Usually the highest is clear of all cuts before it, and then those have no say.
    int firstClose = firstCut;
    while (estimates[firstClose] < highest - step - margin) {
      firstClose++;
    }
    int best = -1;
    long toBeat = step;
    for (int cut = estimates[firstClose] == highest ? firstClose : firstCut; cut <= lastCut; cut++) {
      long lead = estimates[cut] - toBeat;
      if (lead > margin || (lead >= -margin && Utils.gr(gainAt(sorted, cut), gainAt(sorted, best)))) {
        best = cut;
        toBeat = estimates[cut] + step;
      }
    }
    return best;
  }

  private double gainAt(int[] sorted, int cut) {
    return cut < 0 ? 0 : gain(entropies.exactAtCut(sorted, from, cut, to));
  }

  private void rateAllLevels(int feature, int[] sorted) {
    double[] values = columns.values[feature];
    double gain = gain(entropies.exactByValue(sorted, from, to, values, branchWeights));
    int largeEnough = 0;
    for (int branch = 0; branchWeights[branch] > 0; branch++) {
      largeEnough += branchWeights[branch] >= leastInLeaf ? 1 : 0;
    }
    if (largeEnough > 1) {
      keep(feature, from, gain, ratio(gain));
    }
  }

  /** One level against the rest. Here the ratio chooses, and not the gain. */
  private void rateEachLevel(int feature, int[] sorted) {
    double[] values = columns.values[feature];
    for (int start = from, end; start < to; start = end) {
      end = RowOrder.endOfValue(sorted, start, to, values);
      double gain = gain(entropies.exactAgainstRest(sorted, start, end));
      int weight = entropies.firstWeight;
      if (Math.min(weight, entropies.node.total - weight) < leastInLeaf) {
        continue;
      }
      if (Double.isNaN(gains[feature])) {
        keep(feature, start, 0, 0); // it now counts in the average, even if no level gains
      }
      double ratio = ratioOfTwo(gain);
      if (values[sorted[start]] == 0 || Utils.gr(ratio, ratios[feature])) {
        keep(feature, start, gain, ratio);
      }
    }
  }

  private void keep(int feature, int place, double gain, double ratio) {
    places[feature] = place;
    gains[feature] = gain;
    ratios[feature] = ratio;
  }

  /** Weka turns both entropies into bits, subtracts, and only then divides by the weight. */
  private double gain(double entropy) {
    double bits = priorBits - entropy / ContingencyTables.log2;
    return Utils.eq(bits, 0) ? 0 : bits / entropies.node.total;
  }

  private double ratioOfTwo(double gain) {
    branchWeights[0] = entropies.firstWeight;
    branchWeights[1] = entropies.node.total - entropies.firstWeight;
    branchWeights[2] = 0;
    return ratio(gain);
  }

  /** The branches' terms come first, and the total's is added last. */
  private double ratio(double gain) {
    double sum = 0;
    for (int branch = 0; branchWeights[branch] > 0; branch++) {
      sum -= entropies.table.exact[branchWeights[branch]];
    }
    double bits = (sum + entropies.table.exact[entropies.node.total]) / ContingencyTables.log2;
    return Utils.eq(bits, 0) ? 0 : gain / (bits / entropies.node.total);
  }

  private Split splitOn(int feature) {
    double[] values = columns.values[feature];
    int[] sorted = order.sorted(feature, from, to);
    int place = places[feature];
    if (columns.levels[feature] > 0) {
      return binary
          ? Split.equalTo(feature, values[sorted[place]])
          : Split.byLevel(feature, columns.levels[feature]);
    }
    double lower = values[sorted[place - 1]];
    double middle = (lower + values[sorted[place]]) / 2;
    // Weka moves the midpoint down to a value of the training set; to `lower`, if it rounded up.
    return Split.atMost(
        feature, middle < values[sorted[place]] ? examples.largestUpTo(feature, middle) : lower);
  }
}
