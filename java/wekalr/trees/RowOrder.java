package wekalr.trees;

/** The rows of a growing tree. Each node owns a stretch of `rows`, and can have it sorted. */
abstract class RowOrder {
  final Columns columns;
  final int[] rows;
  final Partitioner partitioner;
  /** By feature. */
  final int[][] lists;

  RowOrder(Examples all) {
    columns = all.columns;
    rows = new int[all.rows.length];
    partitioner = new Partitioner(columns);
    lists = new int[columns.width][all.rows.length + 1];
  }

  void startTree(Examples examples) {
    System.arraycopy(examples.rows, 0, rows, 0, examples.rows.length);
  }

  /** Makes a feature's list hold a node's rows, in the same stretch, by ascending value. */
  void sort(int feature, int from, int to) {}

  /** Hears that the partitioner has divided a node among these children. */
  void follow(Node[] children) {}
}
