package wekalr.trees;

/** A node of either kind of tree. */
class Node {
  /** Null in a leaf. */
  Split split;

  Node[] children;
  /** Of its training rows; 0 for a branch that got none. */
  int weight;
  /** As from `Tally.pairs`, in leaves and in the nodes that may have to answer for a branch. */
  int[] classWeights;

  /** The node that answers for a row, or else the one that asks for a value which the row lacks. */
  final Node descend(Columns columns, int row) {
    Node node = this;
    while (node.split != null) {
      double value = columns.values[node.split.feature][row];
      if (Double.isNaN(value)) {
        break;
      }
      Node child = node.children[node.split.branchOf(value)];
      if (child.weight == 0) {
        break;
      }
      node = child;
    }
    return node;
  }

  final boolean lacksValue(Columns columns, int row) {
    return split != null && Double.isNaN(columns.values[split.feature][row]);
  }

  static void checkInterrupt() throws InterruptedException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedException();
    }
  }
}
