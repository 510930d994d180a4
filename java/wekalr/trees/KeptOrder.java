package wekalr.trees;

/** Keeps every feature's list sorted through each split. Best where a node tries most features. */
final class KeptOrder extends RowOrder {
  KeptOrder(Examples all) {
    super(all);
  }

  @Override
  void startTree(Examples examples) {
    super.startTree(examples);
    for (int feature = 0; feature < lists.length; feature++) {
      Examples.keepWeighted(columns.order[feature], examples.weightOf, lists[feature]);
    }
  }

  @Override
  void follow(Node[] children) {
    for (int[] list : lists) {
      partitioner.repeat(list);
    }
  }
}
