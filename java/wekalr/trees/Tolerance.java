package wekalr.trees;

import weka.core.Utils;

/**
 * Weka's comparisons, which count a difference under 1e-6 as none.
 *
 * <p>Sums that were not taken in Weka's order may differ from its own by some `drift`. A comparison
 * that this could turn throws `InDoubt`. With a drift of 0, none does.
 */
final class Tolerance {
  /** The tree must be grown again, in Weka's order. */
  static final class InDoubt extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private Tolerance() {}

  static boolean exceeds(double a, double b, double drift) {
    checkApart(a - b, Utils.SMALL, drift);
    return Utils.gr(a, b);
  }

  static boolean reaches(double a, double b, double drift) {
    checkApart(b - a, Utils.SMALL, drift);
    return Utils.grOrEq(a, b);
  }

  static boolean isZero(double a, double drift) {
    checkApart(Math.abs(a), Utils.SMALL, drift);
    return Utils.eq(a, 0);
  }

  /** Compares with no tolerance. */
  static boolean isAtLeast(double a, double b, double drift) {
    checkApart(a, b, drift);
    return a >= b;
  }

  static void checkApart(double a, double b, double drift) {
    if (Math.abs(a - b) < drift) {
      throw new InDoubt();
    }
  }
}
