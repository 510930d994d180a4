package wekalr.trees;

/** The gains of a sample's entered node and taken feature, as Weka's RandomTree rounds them. */
interface ForestSums {
  /** Returns the root of a new tree on these examples. */
  Node startTree(Examples examples);

  /** Returns what chooses among one feature's cuts, which must be asked for in ascending order. */
  double gainOfCut(int cut);

  /** Returns what chooses among features. Rows with no value count here. */
  double gainOfSplit(int feature, int cut);

  /** Gives the entered node the children of the split that was found for it, at that cut. */
  void divide(Node node, int cut);
}
