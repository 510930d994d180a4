package wekalr.trees;

/** Regroups a stretch of a list of rows by the branches of a split, keeping their order. */
final class Partitioner {
  private final Columns columns;
  private final int[] branchOf; // by row
  private final int[] spare;
  private int[] last; // bounds

  Partitioner(Columns columns) {
    this.columns = columns;
    this.branchOf = new int[columns.rows];
    this.spare = new int[columns.rows];
  }

  /** Returns where each branch starts, and then where the last one ends. */
  int[] divide(Split split, int[] rows, int from, int to) {
    double[] values = columns.values[split.feature];
    int[] bounds = new int[split.branches + 1];
    if (split.branches == 2) {
      int second = 0;
      for (int at = from; at < to; at++) {
        int branch = split.branchOf(values[rows[at]]);
        branchOf[rows[at]] = branch;
        second += branch;
      }
      bounds[1] = to - from - second;
      bounds[2] = second;
    } else {
      for (int at = from; at < to; at++) {
        branchOf[rows[at]] = split.branchOf(values[rows[at]]);
        bounds[branchOf[rows[at]] + 1]++;
      }
    }
    bounds[0] = from;
    for (int branch = 0; branch < split.branches; branch++) {
      bounds[branch + 1] += bounds[branch];
    }
    last = bounds;
    repeat(rows);
    return bounds;
  }

  /** Takes note of rows that are divided already. */
  void divideAt(int cut, int[] rows, int from, int to) {
    for (int at = from; at < to; at++) {
      branchOf[rows[at]] = cut - 1 - at >>> 31;
    }
    last = new int[] {from, cut, to};
  }

  /** Regroups another list of the rows that were last divided. */
  void repeat(int[] rows) {
    int[] bounds = last;
    int from = bounds[0];
    int to = bounds[bounds.length - 1];
    if (bounds.length == 3) {
      repeatInTwo(rows, from, to);
      return;
    }
    int[] next = bounds.clone();
    for (int at = from; at < to; at++) {
      spare[next[branchOf[rows[at]]]++] = rows[at];
    }
    System.arraycopy(spare, from, rows, from, to - from);
  }

  /** Writes each row to both sides and advances one, since a branch here could not be predicted. */
  private void repeatInTwo(int[] rows, int from, int to) {
    int second = 0;
    for (int at = from; at < to; at++) {
      int row = rows[at];
      rows[at - second] = row;
      spare[second] = row;
      second += branchOf[row];
    }
    System.arraycopy(spare, 0, rows, to - second, second);
  }
}
