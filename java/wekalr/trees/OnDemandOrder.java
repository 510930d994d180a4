package wekalr.trees;

/** Sorts a node's rows only by the features that it tries, which is best where those are few. */
final class OnDemandOrder extends RowOrder {
  private final PlaceSort sorter;

  OnDemandOrder(Examples all) {
    super(all);
    sorter = new PlaceSort(columns);
  }

  @Override
  void sort(int feature, int from, int to) {
    sorter.sort(feature, rows, from, to, lists[feature]);
  }
}
