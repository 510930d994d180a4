package wekalr.trees;

/**
 * The rows of a growing tree. Each node owns a stretch of every feature's list, and can have its rows
 * there by ascending value.
 */
abstract class RowOrder {
  final Columns columns;
  final Partitioner partitioner;
  /** The list of rows for each feature. */
  final int[][] lists;

  RowOrder(Examples all) {
    columns = all.columns;
    partitioner = new Partitioner(columns);
    lists = new int[columns.width][all.rows.length + 1];
  }

  abstract void startTree(Examples examples);

  abstract void sort(int feature, Node node);

  /** Returns a list with a node's rows, divided at a cut in the order of its split's feature. */
  abstract int[] cut(Node node, int cut);

  /** Updates the lists after `cut` or the partitioner has divided a node. */
  void follow(Node node) {}

  /** For a tree that tries all or many of the features: each list is kept sorted through the splits. */
  static final class Kept extends RowOrder {
    Kept(Examples all) {
      super(all);
    }

    @Override
    void startTree(Examples examples) {
      for (int feature = 0; feature < lists.length; feature++) {
        Examples.keepWeighted(columns.order[feature], examples.weightOf, lists[feature]);
      }
    }

    @Override
    void sort(int feature, Node node) {}

    /** Pruning needs the rows of the nodes above, so all nodes share one list of their own. */
    @Override
    int[] cut(Node node, int cut) {
      int[] sorted = lists[node.split.feature];
      partitioner.divideAt(cut, sorted, node.from, node.to);
      System.arraycopy(sorted, node.from, node.rows, node.from, node.to - node.from);
      return node.rows;
    }

    @Override
    void follow(Node node) {
      double errors = 0;
      for (Node child : node.children) {
        errors += child.errorsAsLeaf;
      }
      for (int feature = 0; feature < lists.length && errors > 0; feature++) {
        if (feature != node.split.feature || node.split.isEqualTo()) {
          partitioner.repeat(lists[feature]);
        }
      }
    }
  }

  /** For a forest on many features: a node is sorted by the few features that it tries. */
  static final class OnDemand extends RowOrder {
    private final PlaceSort sorter;
    /** By feature and row: its place in the table, or in a node above, where that is far shorter. */
    private final int[][] places;

    OnDemand(Examples all) {
      super(all);
      sorter = new PlaceSort(columns.rows);
      places = new int[columns.width][columns.rows];
    }

    @Override
    void startTree(Examples examples) {
      for (int feature = 0; feature < places.length; feature++) {
        System.arraycopy(columns.places[feature], 0, places[feature], 0, columns.rows);
      }
    }

    @Override
    void sort(int feature, Node node) {
      int[] list = lists[feature];
      if (node.rows == list) {
        return;
      }
      int[] placeOf = places[feature];
      int from = node.from;
      int to = node.to;
      int words = sorter.sort(placeOf, node.rows, from, to, list);
      if (words > 1 && to - from <= Math.max(Long.SIZE, 4 * words)) {
        for (int at = from; at < to; at++) {
          placeOf[list[at]] = at - from;
        }
      }
    }

    /** The children keep their rows in that feature's list, and so need no sort by it. */
    @Override
    int[] cut(Node node, int cut) {
      return lists[node.split.feature];
    }
  }
}
