package wekalr.trees;

import java.util.Arrays;

/** x ln x with no logarithm: the tangent at the middle of one of 1,024 steps of each power of 2. */
final class Tangents {
  /** For each unit of x, as the middle is within x / 2,048 and the second derivative is 1 / x. */
  static final double ERROR = 0x1p-23;

  private static final int STEPS = 1 << 10;
  private static final int BELOW_STEP = 42; // bits of a double
  /** The two parts of the slope, 1 + ln x: by sign and exponent, and by step. */
  private static final double[] SLOPE_BY_EXPONENT = new double[1 << 12];

  private static final double[] SLOPE_BY_STEP = new double[STEPS];

  static {
    Arrays.setAll(SLOPE_BY_EXPONENT, bits -> bits < 1 << 11 ? 1 + (bits - 1023) * Math.log(2) : 0);
    Arrays.setAll(SLOPE_BY_STEP, step -> Math.log(1 + (step + 0.5) / STEPS));
  }

  private Tangents() {}

  /** Rounding can leave an x just below 0, which gives about 0. */
  static double term(double x) {
    long bits = Double.doubleToRawLongBits(x);
    double middle = Double.longBitsToDouble(bits & -1L << BELOW_STEP | 1L << BELOW_STEP - 1);
    int step = (int) (bits >>> BELOW_STEP) & STEPS - 1;
    return x * (SLOPE_BY_EXPONENT[(int) (bits >>> 52)] + SLOPE_BY_STEP[step]) - middle;
  }
}
