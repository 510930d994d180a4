package wekalr.trees;

import weka.core.ContingencyTables;

/**
 * Estimates the gain of every cut of a numeric feature, in fixed point and to within `margin`.
 *
 * <p>Most of the builder's time is spent here. Signs serve as masks, because the processor could
 * not predict branches on the data.
 */
final class CutScanner {
  /** Added to the estimate of a place where there can be no cut. */
  private static final long NO_CUT = Long.MIN_VALUE / 2;

  /** At each place, the estimated gain of cutting before it. */
  final long[] gains;

  long margin;
  /** How many cuts the last call of `keepCuts` kept. */
  int cuts;

  private final Entropies entropies;
  private final Tally node;
  /** A stretch for each class: at w, the sum of its two terms when w of it goes first. */
  private final long[] classTerms;
  /** The same for the two sides' totals. */
  private final long[] sideTerms;

  private final int[] starts; // by class, in classTerms
  private final int[] cursors;

  CutScanner(Entropies entropies, int rows, int maxWeight) {
    this.entropies = entropies;
    node = entropies.node;
    gains = new long[rows];
    classTerms = new long[maxWeight + node.weights.length];
    sideTerms = new long[maxWeight + 1];
    starts = new int[node.weights.length];
    cursors = new int[node.weights.length];
  }

  /** Prepares for the node that `entropies` has entered. */
  void startNode() {
    margin = entropies.table.margin(node.size, node.total);
    int start = 0;
    for (int i = 0; i < node.size; i++) {
      int label = node.present[i];
      starts[label] = start;
      fillTerms(classTerms, start, node.weights[label]);
      start += node.weights[label] + 1;
    }
    fillTerms(sideTerms, 0, node.total);
  }

  private void fillTerms(long[] into, int start, int weight) {
    long[] term = entropies.table.fixed;
    for (int first = 0; first <= weight; first++) {
      into[start + first] = term[first] + term[weight - first];
    }
  }

  /** A gain in bits, on the scale of the estimates. */
  long asEstimate(double bits) {
    return (long) (bits * ContingencyTables.log2 * node.total * EntropyTable.SCALE);
  }

  /** Fills `gains` up to `lastCut`, even between equal values, and returns the highest. */
  long scan(int[] sorted, int from, int lastCut) {
    for (int i = 0; i < node.size; i++) {
      cursors[node.present[i]] = starts[node.present[i]];
    }
    int[] classOf = entropies.examples.classOf;
    int[] weightOf = entropies.examples.weightOf;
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

  /**
   * Among some places, keeps the cuts whose two values are more than `gap` apart, and returns their
   * highest estimate. The other estimates drop far below any gain.
   */
  long keepCuts(int[] sorted, double[] values, double gap, int firstCut, int lastCut) {
    long highest = NO_CUT;
    long count = 0;
    double lower = values[sorted[firstCut - 1]];
    for (int cut = firstCut; cut <= lastCut; cut++) {
      double upper = values[sorted[cut]];
      long isCut = Double.doubleToRawLongBits(lower + gap - upper) >> 63;
      lower = upper;
      count -= isCut;
      gains[cut] += NO_CUT & ~isCut;
      highest = higher(highest, gains[cut]);
    }
    cuts = (int) count;
    return highest;
  }

  private static long higher(long a, long b) {
    return a - ((a - b) & (a - b) >> 63);
  }
}
