package wekalr.trees;

/** A node of a forest's tree as its splitter sees it, one feature at a time. */
interface ForestView {
  /** False if it is plain that no feature can divide the node. */
  boolean enter(Node node);

  /** Two gains whose estimates are further apart than this compare alike in Weka. */
  long margin();

  /** A gain in bits for each unit of the node's weight, on the scale of the estimates. */
  long asEstimate(double bits);

  /** At most once for each feature of a node, and in Weka's order. False if it is constant there. */
  boolean take(int feature);

  /** Goes back to a feature that was taken in this node. */
  void recall(int feature);

  /** Offers the estimates of the taken feature's cuts, in ascending order. */
  void list(int feature, Shortlist shortlist);

  /** As Weka rounds it. It chooses among one feature's cuts, which are asked for in ascending order. */
  double gainOfCut(int cut);

  /** What chooses among features: rows with no value count here. A nominal feature has no cut. */
  double gainOfSplit(int feature, int cut);

  double valueBefore(int cut);

  double valueAfter(int cut);

  /** Gives the entered node the children of the split that was found for it, at that cut. */
  void divide(Node node, int cut);
}
