package wekalr.trees;

/** The gains of a sample's entered node and taken feature, as Weka's RandomTree rounds them. */
interface ForestSums {
  Node startTree(Examples examples);

  /** What chooses among one feature's cuts, which are asked for in ascending order. */
  double gainOfCut(int cut);

  /** What chooses among features: rows with no value count here. A nominal feature has no cut. */
  double gainOfSplit(int feature, int cut);

  /** Gives the entered node the children of the split that was found for it, at that cut. */
  void divide(Node node, int cut);
}
