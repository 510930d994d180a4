package wekalr.trees;

import java.util.Arrays;
import java.util.Random;
import weka.core.ContingencyTables;

/**
 * Finds the split that Weka's RandomTree takes: the highest gain among randomly drawn features,
 * then the lowest feature, then the first cut.
 *
 * <p>The cuts whose estimates are within the margin of the best one form a shortlist. Exact gains
 * are computed only if that leaves a doubt.
 */
final class ForestSplitter {
  private static final double LEAST_GAIN = 1e-6;

  private final Columns columns;
  private final RowOrder order;
  private final Entropies entropies;
  private final CutScanner scanner;
  private final int featuresToTry;
  private final int[] window;
  private final int[] branchWeights;
  private Random random;

  private int from;
  private int to;
  private long bestEstimate;
  private long[] shortlist = new long[16]; // a feature, a cut and an estimate for each
  private int listed;

  private double bestGain;
  private int bestFeature;
  private int bestCut;

  ForestSplitter(Columns columns, RowOrder order, Entropies entropies, int featuresToTry) {
    this.columns = columns;
    this.order = order;
    this.entropies = entropies;
    this.scanner = new CutScanner(entropies, order.rows.length, order.rows.length);
    this.featuresToTry = featuresToTry;
    this.window = new int[columns.width];
    this.branchWeights = new int[Arrays.stream(columns.levels).max().orElse(0) + 1];
  }

  void startTree(Random random) {
    this.random = random;
    Arrays.setAll(window, feature -> feature);
  }

  /** For the node that `entropies` has entered. Null if no split gains enough. */
  Split find(int from, int to) {
    this.from = from;
    this.to = to;
    scanner.startNode();
    long least = scanner.asEstimate(LEAST_GAIN);
    bestEstimate = least;
    listed = 0;
    bestGain = LEAST_GAIN;
    bestFeature = -1;
    // Constant features use up draws too, and the window stays shuffled for the next node.
    for (int left = window.length; left > 0; left--) {
      int drawn = random.nextInt(left);
      int feature = window[drawn];
      window[drawn] = window[left - 1];
      window[left - 1] = feature;
      consider(feature);
      if (window.length - left + 1 >= featuresToTry) {
        boolean noDoubt = listed == 3 && bestFeature < 0 && bestEstimate > least + scanner.margin;
        if (noDoubt) {
          return splitAt((int) shortlist[0], (int) shortlist[1]);
        }
        settleShortlist();
        if (bestFeature >= 0) {
          return splitAt(bestFeature, bestCut);
        }
      }
    }
    return null;
  }

  private void consider(int feature) {
    int[] sorted = order.sorted(feature, from, to);
    double[] values = columns.values[feature];
    if (values[sorted[from]] == values[sorted[to - 1]]) {
      return;
    }
    if (columns.levels[feature] > 0) {
      offer(feature, from, entropies.exactByValue(sorted, from, to, values, branchWeights));
      return;
    }
    if (scanner.scan(sorted, from, to - 1) < bestEstimate - scanner.margin) {
      return;
    }
    long highest = scanner.keepCuts(sorted, values, 0, from + 1, to - 1);
    if (highest < bestEstimate - scanner.margin) {
      return;
    }
    listed = highest > bestEstimate + scanner.margin ? 0 : listed;
    bestEstimate = Math.max(bestEstimate, highest);
    long[] gains = scanner.gains;
    long bar = bestEstimate - scanner.margin;
    for (int cut = from + 1; cut < to; cut++) {
      if (gains[cut] >= bar) {
        list(feature, cut, gains[cut]);
      }
    }
  }

  private void list(int feature, int cut, long estimate) {
    if (listed + 3 > shortlist.length) {
      shortlist = Arrays.copyOf(shortlist, 2 * shortlist.length);
    }
    shortlist[listed++] = feature;
    shortlist[listed++] = cut;
    shortlist[listed++] = estimate;
  }

  private void settleShortlist() {
    for (int i = 0; i < listed; i += 3) {
      if (shortlist[i + 2] >= bestEstimate - scanner.margin) {
        int feature = (int) shortlist[i];
        int cut = (int) shortlist[i + 1];
        offer(feature, cut, entropies.exactAtCut(order.lists[feature], from, cut, to));
      }
    }
    listed = 0;
  }

  private void offer(int feature, int cut, double entropy) {
    // Weka divides both entropies before it subtracts.
    double divisor = entropies.node.total * ContingencyTables.log2;
    double gain = entropies.exactPrior() / divisor - entropy / divisor;
    if (gain > bestGain || (gain == bestGain && feature < bestFeature)) {
      bestGain = gain;
      bestFeature = feature;
      bestCut = cut;
    }
  }

  private Split splitAt(int feature, int cut) {
    if (columns.levels[feature] > 0) {
      return Split.byLevel(feature, columns.levels[feature]);
    }
    double lower = columns.values[feature][order.lists[feature][cut - 1]];
    double upper = columns.values[feature][order.lists[feature][cut]];
    double middle = (lower + upper) / 2;
    // The first branch is strictly below the midpoint, or below `upper` if that rounds down.
    return Split.atMost(feature, Math.nextDown(middle > lower ? middle : upper));
  }
}
