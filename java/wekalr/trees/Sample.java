package wekalr.trees;

/**
 * A tree's examples as a splitter sees them: one node at a time, sorted by one feature at a time.
 *
 * <p>It estimates the gain of every cut in fixed point, so that Weka's own formula is needed only for
 * the few cuts that are within `margin` of the best. A cut at a place lies before that place's row.
 * In the loops over rows, signs serve as masks, since no branch on the data could be predicted.
 */
abstract class Sample {
  /** A first look at every so many cuts spares the listing of most of a rising slope. */
  private static final int STRIDE = 16;

  /** Tests raise this, so that Weka's own formula has to settle far more comparisons. */
  static volatile long marginFactor = 1;

  final Columns columns;
  /** The classes of the entered node. */
  final Tally classes;
  /** By place: the estimate of a cut there, even if the values on its two sides allow none. */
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
  /** The weight of that stretch. */
  double knownWeight;

  /** Makes room for any number of trees on these examples, or on some of them. */
  Sample(Examples all) {
    columns = all.columns;
    classes = new Tally(all.classNames.length);
    gains = new long[all.rows.length + 1];
  }

  /** Turns to a node, which the calls that follow are about. */
  abstract void enter(Node node);

  /** Sorts the node by a feature. Each is taken at most once, and in Weka's order. */
  abstract void take(int feature);

  /** Goes back to a feature that was taken in this node. */
  abstract void recall(int feature);

  /** Returns the first cut with this much weight before it, or else `end` or more. */
  abstract int firstCutLeaving(double least);

  /** Returns the last cut with this much weight after it, or else `from` or less. */
  abstract int lastCutLeaving(double least);

  /** Fills `gains` from one place to another. */
  abstract void estimate(int firstCut, int lastCut);

  /** Converts a gain in bits for each unit of the node's weight to the scale of the estimates. */
  abstract long asEstimate(double bits);

  /** Returns how far a sum of a node's weights may be from Weka's. */
  abstract double drift(Node node);

  /**
   * Returns by what share two sums of so many terms may differ. Weka and the builder each add the
   * terms and take them off again, and lose half an ulp each time.
   */
  static double roundingOfSums(int terms) {
    return 0x1p-51 * (terms + 2) * marginFactor;
  }

  final double valueAt(int place) {
    return values[sorted[place]];
  }

  /** Returns where the run of equal values ends that begins at a place. */
  final int endOfValue(int start) {
    int next = start + 1;
    while (next < end && valueAt(next) == valueAt(start)) {
      next++;
    }
    return next;
  }

  /** Offers the estimated cuts to a shortlist. A cut needs values that are more than `gap` apart. */
  final void list(int feature, double gap, int firstCut, int lastCut, Shortlist shortlist) {
    long[] gains = this.gains;
    long bar = shortlist.bar();
    for (int cut = firstCut + STRIDE; cut < lastCut; cut += STRIDE) {
      if (gains[cut] - shortlist.slack > bar && isCut(cut, gap)) {
        bar = gains[cut] - shortlist.slack;
      }
    }
    for (int cut = nextReaching(bar, firstCut, lastCut); cut <= lastCut; ) {
      if (isCut(cut, gap)) {
        shortlist.add(feature, cut, gains[cut]);
        bar = higher(bar, shortlist.bar());
      }
      cut = nextReaching(bar, cut + 1, lastCut);
    }
  }

  private int nextReaching(long bar, int cut, int lastCut) {
    while (cut < lastCut + 1 && gains[cut] < bar) {
      cut++;
    }
    return cut;
  }

  private boolean isCut(int place, double gap) {
    return valueAt(place - 1) + gap < valueAt(place);
  }

  final int countCuts(double gap, int firstCut, int lastCut) {
    double[] values = this.values;
    int[] sorted = this.sorted;
    long count = 0;
    double lower = values[sorted[firstCut - 1]];
    for (int cut = firstCut; cut < lastCut + 1; cut++) {
      double upper = values[sorted[cut]];
      count += Double.doubleToRawLongBits(lower + gap - upper) >>> 63;
      lower = upper;
    }
    return (int) count;
  }

  /** Returns the larger number, with no branch. */
  static long higher(long a, long b) {
    return a - ((a - b) & (a - b) >> 63);
  }
}
