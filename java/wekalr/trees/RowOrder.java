package wekalr.trees;

/**
 * The rows of a growing tree. Each node owns a stretch of `rows`, and can have it sorted.
 *
 * <p>Large nodes keep every feature's list sorted through each split. Smaller ones are sorted only
 * by the features that they try.
 */
final class RowOrder {
  final int[] rows;
  final Partitioner partitioner;
  /** By feature. */
  final int[][] lists;

  private final Columns columns;
  private final PlaceSort sorter;
  /** A node with more rows than this is large. */
  private final int keptAbove;

  RowOrder(Examples all, int keptAbove) {
    this.keptAbove = keptAbove;
    columns = all.columns;
    rows = new int[all.rows.length];
    partitioner = new Partitioner(columns);
    sorter = new PlaceSort(columns);
    lists = new int[columns.width][all.rows.length + 1];
  }

  void startTree(Examples examples) {
    System.arraycopy(examples.rows, 0, rows, 0, examples.rows.length);
    for (int feature = 0; examples.rows.length > keptAbove && feature < lists.length; feature++) {
      Examples.keepWeighted(columns.order[feature], examples.weightOf, lists[feature]);
    }
  }

  /** Makes a feature's list hold a node's rows, in the same stretch, by ascending value. */
  void sort(int feature, int from, int to) {
    if (to - from <= keptAbove) {
      sorter.sort(feature, rows, from, to, lists[feature]);
    }
  }

  /** Hears that the partitioner has divided a node among these children. */
  void follow(Node[] children) {
    for (Node child : children) {
      if (child.errorsAsLeaf > 0 && child.to - child.from > keptAbove) {
        for (int[] list : lists) {
          partitioner.repeat(list);
        }
        return;
      }
    }
  }
}
