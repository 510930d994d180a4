package wekalr.trees;

/** The rows of a growing tree. Each node owns a stretch of `rows`, and can have it sorted. */
abstract class RowOrder {
  final int[] rows;
  final Partitioner partitioner;
  /** By feature. */
  final int[][] lists;

  Examples examples;

  /** It can then serve any number of trees on these examples, or on some of them. */
  RowOrder(Examples all) {
    rows = new int[all.rows.length];
    partitioner = new Partitioner(all.columns);
    lists = new int[all.columns.width][all.rows.length + 1];
  }

  void startTree(Examples examples) {
    this.examples = examples;
    System.arraycopy(examples.rows, 0, rows, 0, examples.rows.length);
  }

  /** A list that has a node's rows, in the same stretch, by ascending value. */
  abstract int[] sorted(int feature, int from, int to);

  /** Gives each branch of a node its own stretch, and returns their bounds. */
  int[] divide(Split split, int from, int to) {
    return partitioner.divide(split, rows, from, to);
  }

  static int endOfValue(int[] sorted, int start, int to, double[] values) {
    int end = start + 1;
    while (end < to && values[sorted[end]] == values[sorted[start]]) {
      end++;
    }
    return end;
  }
}
