package wekalr.trees;

/**
 * A tree's examples as a splitter sees them: one node at a time, sorted by one feature at a time.
 *
 * <p>It estimates the gain of every cut in fixed point, so that Weka's own formula is needed only for
 * the few cuts that are within `margin` of the best. A cut at a place lies before that place's row.
 * In the loops over rows, signs serve as masks, since no branch on the data could be predicted.
 */
abstract class Sample {
  /** Added to the estimate of a place where there can be no cut. */
  static final long NO_CUT = Long.MIN_VALUE / 2;

  /** Tests raise this, so that Weka's own formula has to settle far more comparisons. */
  static volatile long marginFactor = 1;

  final Columns columns;
  /** The classes of the entered node. */
  final Tally classes;
  /** By place. */
  final long[] gains;

  Examples examples;
  Node node;
  /** Two gains whose estimates are further apart than this compare alike in Weka. */
  long margin;

  /** The feature that was taken, by row. */
  double[] values;
  /** The node's rows that have a value are the stretch from `from` to `end`, by ascending value. */
  int[] sorted;

  int from;
  int end;
  /** Of that stretch. */
  double knownWeight;
  /** How many cuts the last scan found. */
  int cuts;

  /** It can then serve any number of trees on these examples, or on some of them. */
  Sample(Examples all) {
    columns = all.columns;
    classes = new Tally(all.classNames.length);
    gains = new long[all.rows.length];
  }

  abstract void enter(Node node);

  /** At most once for each feature of a node, and in Weka's order. */
  abstract void take(int feature);

  /** Goes back to a feature that was taken in this node. */
  abstract void recall(int feature);

  /** The first cut that leaves this much weight before it. At least `end`, if there is none. */
  abstract int firstCutLeaving(double least);

  /** The last cut that leaves this much weight after it. At most `from`, if there is none. */
  abstract int lastCutLeaving(double least);

  /**
   * Estimates the cuts from one place to another, counts them, and returns the highest estimate. Where
   * two values are not more than `gap` apart there is no cut, and the estimate is far below any gain.
   */
  abstract long scan(double gap, int firstCut, int lastCut);

  /** A gain in bits for each unit of the node's weight, on the scale of the estimates. */
  abstract long asEstimate(double bits);

  /** How far a sum of a node's weights may be from Weka's. */
  abstract double drift(Node node);

  /** As a share. Weka and we each add the terms and take them off again, losing half an ulp a time. */
  static double roundingOfSums(int terms) {
    return 0x1p-51 * (terms + 2) * marginFactor;
  }

  final double valueAt(int place) {
    return values[sorted[place]];
  }

  /** Where the run of equal values ends that begins at a place. */
  final int endOfValue(int start) {
    int next = start + 1;
    while (next < end && valueAt(next) == valueAt(start)) {
      next++;
    }
    return next;
  }

  /** -1 if there can be a cut between two values, and else 0. */
  static long isCut(double lower, double upper, double gap) {
    return Double.doubleToRawLongBits(lower + gap - upper) >> 63;
  }

  static long higher(long a, long b) {
    return a - ((a - b) & (a - b) >> 63);
  }
}
