package wekalr.trees;

import java.util.HashMap;
import java.util.Map;
import weka.core.ContingencyTables;

/**
 * w ln w for a whole number of parts: as Weka computes it, and in fixed point, where sums cannot
 * drift. The latter takes a part for 1, which only scales the gains.
 */
final class EntropyTable {
  /** At this weight a term is under 2^60 in fixed point, so sums of a few cannot overflow. */
  static final int MAX_WEIGHT = 1 << 22;
  /** The fixed-point units in one nat. */
  static final double SCALE = 0x1p34;

  private static final Map<Integer, EntropyTable> LARGEST = new HashMap<>(); // by parts

  final double[] exact;
  final long[] fixed;

  private EntropyTable(int maxWeight, int parts) {
    exact = new double[maxWeight + 1];
    fixed = new long[maxWeight + 1];
    for (int n = 0; n <= maxWeight; n++) {
      // From Weka, and at run time: Math.log differs between platforms in its last bit.
      exact[n] = ContingencyTables.lnFunc(n / (double) parts);
      fixed[n] = Math.round(ContingencyTables.lnFunc(n) * SCALE);
    }
  }

  static synchronized EntropyTable upTo(int weight, int parts) {
    if (!LARGEST.containsKey(parts) || LARGEST.get(parts).exact.length <= weight) {
      LARGEST.put(parts, new EntropyTable(Math.min(MAX_WEIGHT, 2 * weight), parts));
    }
    return LARGEST.get(parts);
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
