package wekalr.trees;

/**
 * The sums that J48 makes of a sample's entered node and taken feature, rounded as Weka rounds them.
 * An entropy is in nats times the weight of the rows that have a value.
 */
interface C45Sums {
  Node startTree(Examples examples);

  /** A new leaf with the rows of a node. */
  Node leafOf(Node node);

  /** w ln w, for a weight that may be `drift` from Weka's. */
  double term(double weight, double drift);

  double prior();

  /** Cuts are asked for in ascending order. */
  double entropyAtCut(int cut);

  /** With a branch per value, whose weights go into `branchWeights` in order, ended by NaN. */
  double entropyByLevel(double[] branchWeights);

  /** With one level's stretch in the first branch, and the other rows in the second. */
  double entropyAgainstRest(int start, int end);

  /** The weight of the first branch, in the last entropy of two branches. */
  double firstWeight();

  /** The weight after the cut of the last entropy. */
  double weightAfter(int cut);

  /** Gives the entered node the children of the split that was found for it, at that cut. */
  void divide(Node node, int cut);

  /** The same for any node, and a split that was found elsewhere. */
  void divideAgain(Node node);
}
