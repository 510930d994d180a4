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
      Examples.keepWeighted(examples.columns.order[feature], examples.weightOf, lists[feature]);
    }
  }

  @Override
  int[] sorted(int feature, int from, int to) {
    return lists[feature];
  }

  @Override
  int[] divide(Split split, int from, int to) {
    int[] bounds = super.divide(split, from, to);
    boolean allLeaves = true;
    for (int branch = 0; branch < split.branches && allLeaves; branch++) {
      allLeaves = examples.haveOneClass(rows, bounds[branch], bounds[branch + 1]);
    }
    if (!allLeaves) {
      for (int[] list : lists) {
        partitioner.repeat(list, bounds);
      }
    }
    return bounds;
  }
}
