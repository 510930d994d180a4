package wekalr.trees;

import weka.core.ContingencyTables;

/** n ln n for whole n: as Weka computes it, and in fixed point, where sums cannot drift. */
final class EntropyTable {
  /** At this weight a term is under 2^60 in fixed point, so sums of a few cannot overflow. */
  static final int MAX_WEIGHT = 1 << 22;
  /** The fixed-point units in one nat. */
  static final double SCALE = 0x1p34;

  private static EntropyTable largest = new EntropyTable(0);

  final double[] exact;
  final long[] fixed;

  private EntropyTable(int maxWeight) {
    exact = new double[maxWeight + 1];
    fixed = new long[maxWeight + 1];
    for (int n = 0; n <= maxWeight; n++) {
      // From Weka, and at run time: Math.log differs between platforms in its last bit.
      exact[n] = ContingencyTables.lnFunc(n);
      fixed[n] = Math.round(exact[n] * SCALE);
    }
  }

  static synchronized EntropyTable upTo(int weight) {
    if (largest.exact.length <= weight) {
      largest = new EntropyTable(Math.min(MAX_WEIGHT, 2 * weight));
    }
    return largest;
  }

  /**
   * Two gains whose fixed-point estimates are further apart than this compare alike in Weka.
   *
   * <p>Each gain is a sum of at most 2 × classes + 2 terms. No partial sum exceeds the term of the
   * total weight, so Weka loses at most one ulp of that per addition, and we lose at most half a
   * unit per term. The 64 covers the divisions and subtractions that follow, and the 4 covers two
   * gains with a prior entropy each.
   */
  long margin(int classes, int weight) {
    long perTerm = 2 + (fixed[weight] >> 52);
    return 4 * (2L * classes + 64) * perTerm;
  }
}
