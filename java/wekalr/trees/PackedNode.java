package wekalr.trees;

/** A node below a small one of a forest. Its rows are bits, and its classes' weights are bytes. */
final class PackedNode extends Node {
  /** Among the rows of that small node. */
  final long members;

  final long tally;
  /** The class of each byte of the tally. */
  private final int[] labels;

  PackedNode(long members, long tally, int[] labels) {
    super(null, 0, 0);
    this.members = members;
    this.tally = tally;
    this.labels = labels;
    weight = weightOf(tally);
    errorsAsLeaf = weightOf(tally >>> firstShift(tally) >>> Byte.SIZE); // only 0 or not matters
  }

  static int weightOf(long tally) {
    return (int) (tally * 0x0101010101010101L >>> 56);
  }

  static int weightAt(long tally, int shift) {
    return (int) (tally >>> shift) & 0xFF;
  }

  private static int firstShift(long tally) {
    return Long.numberOfTrailingZeros(tally) & -Byte.SIZE;
  }

  @Override
  void addShares(double[] totals) {
    for (long rest = tally; rest != 0; ) {
      int shift = firstShift(rest);
      totals[labels[shift / Byte.SIZE]] += weightAt(rest, shift) / weight;
      rest &= -0x100L << shift;
    }
  }
}
