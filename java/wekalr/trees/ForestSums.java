package wekalr.trees;

/** The gains of a sample's entered node and taken feature, as Weka's RandomTree rounds them. */
interface ForestSums {
  Node startTree(Examples examples);

  /** This and the others are as in `ForestView`. */
  double gainOfCut(int cut);

  double gainOfSplit(int feature, int cut);

  void divide(Node node, int cut);
}
