package wekalr.trees;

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
  private final double value;

  private Split(int feature, int branches, Kind kind, double value) {
    this.feature = feature;
    this.branches = branches;
    this.kind = kind;
    this.value = value;
  }

  static Split atMost(int feature, double threshold) {
    return new Split(feature, 2, Kind.AT_MOST, threshold + 0.0); // `branchOf` would misread -0
  }

  static Split equalTo(int feature, double level) {
    return new Split(feature, 2, Kind.EQUAL_TO, level);
  }

  static Split byLevel(int feature, int levels) {
    return new Split(feature, levels, Kind.BY_LEVEL, 0);
  }

  /** Only then can a branch get no rows, so that its parent has to answer for it. */
  boolean isByLevel() {
    return kind == Kind.BY_LEVEL;
  }

  boolean isEqualTo() {
    return kind == Kind.EQUAL_TO;
  }

  /** For a value that is not missing. */
  int branchOf(double x) {
    if (kind == Kind.AT_MOST) {
      return (int) (Double.doubleToRawLongBits(value - x) >>> 63); // a branch would be a coin toss
    }
    return kind == Kind.BY_LEVEL ? (int) x : x == value ? 0 : 1;
  }
}
