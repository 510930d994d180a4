package wekalr.trees;

/**
 * The sums that J48 makes of a sample's entered node and taken feature, rounded as Weka rounds them.
 * An entropy is in nats times the weight of the rows that have a value.
 */
interface C45Sums {
  Node startTree(Examples examples);

  /** Returns a new leaf with the rows of a node. */
  Node leafOf(Node node);

  /** Returns w ln w, for a weight that may be `drift` from Weka's. */
  double term(double weight, double drift);

  double prior();

  /** Returns the entropy after a cut. Cuts must be asked for in ascending order. */
  double entropyAtCut(int cut);

  /** Returns the entropy with a branch per value. Their weights fill the array, ended by NaN. */
  double entropyByLevel(double[] branchWeights);

  /** Returns the entropy with one level's stretch in one branch, and the rest in the other. */
  double entropyAgainstRest(int start, int end);

  /** Returns the weight of the first branch, in the last entropy of two branches. */
  double firstWeight();

  /** Returns the weight after the cut of the last entropy. */
  double weightAfter(int cut);

  /** Gives the entered node the children of the split that was found for it, at that cut. */
  void divide(Node node, int cut);

  /** Gives any node the children of a split that was found elsewhere. */
  void divideAgain(Node node);
}
