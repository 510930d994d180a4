package wekalr.trees;

/** A node of a C4.5 tree, with what pruning needs to know of it. */
final class C45Node extends Node {
  /** The stretch of the tree's rows that reach it. */
  int from;

  int to;
  /** The weight that it would get wrong as a leaf. */
  int errorsAsLeaf;
  /** The weight that its subtree gets wrong as grown; once pruned, the pessimistic estimate. */
  double errors;

  void take(Tally tally, int from, int to) {
    this.from = from;
    this.to = to;
    weight = tally.total;
    errorsAsLeaf = tally.errors();
  }

  C45Node child(int branch) {
    return (C45Node) children[branch];
  }

  void becomeLeaf(double errors) {
    split = null;
    children = null;
    this.errors = errors;
  }
}
