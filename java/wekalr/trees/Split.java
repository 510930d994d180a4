package wekalr.trees;

import java.util.function.DoubleSupplier;

/** The question that a node asks of one feature. */
final class Split {
  private enum Kind {
    AT_MOST,
    EQUAL_TO,
    BY_LEVEL
  }

  final int feature;
  final int branches;
  private final Kind kind;
  private double value;
  /** The threshold that `lowered` gives is known to lie from here to `value`. */
  private double least = Double.POSITIVE_INFINITY;

  private DoubleSupplier lowered;

  private Split(int feature, int branches, Kind kind, double value) {
    this.feature = feature;
    this.branches = branches;
    this.kind = kind;
    this.value = value;
  }

  static Split atMost(int feature, double threshold) {
    return new Split(feature, 2, Kind.AT_MOST, threshold);
  }

  /** For a threshold that is slow to find, and that sends each training row the way of `most`. */
  static Split atMost(int feature, double least, double most, DoubleSupplier threshold) {
    Split split = atMost(feature, most);
    split.least = least;
    split.lowered = threshold;
    return split;
  }

  static Split equalTo(int feature, double level) {
    return new Split(feature, 2, Kind.EQUAL_TO, level);
  }

  static Split byLevel(int feature, int levels) {
    return new Split(feature, levels, Kind.BY_LEVEL, 0);
  }

  /** Returns whether each level has a branch. Only then can a branch get no rows. */
  boolean isByLevel() {
    return kind == Kind.BY_LEVEL;
  }

  boolean isEqualTo() {
    return kind == Kind.EQUAL_TO;
  }

  /** Returns the branch of a value that is not missing. */
  int branchOfTestValue(double x) {
    if (x > least && x <= value) {
      finalValue();
    }
    return branchOf(x);
  }

  /** Returns the threshold, or the level that it asks for. */
  double finalValue() {
    if (least < value) {
      value = lowered.getAsDouble();
      least = value;
    }
    return value;
  }

  /** Returns the branch of a training row's value that is not missing. */
  int branchOf(double x) {
    if (kind == Kind.AT_MOST) {
      // A branch would be a coin toss. Adding 0 keeps a threshold of -0 from being misread.
      return (int) (Double.doubleToRawLongBits(value + 0.0 - x) >>> 63);
    }
    return kind == Kind.BY_LEVEL ? (int) x : x == value ? 0 : 1;
  }
}
