package wekalr.trees;

import java.util.Arrays;

/** A node of either kind of tree. It begins as a leaf. */
class Node {
  /** The question that it asks, or null in a leaf. */
  Split split;

  Node[] children;
  /** Its training rows are this stretch of this list. */
  int[] rows;

  int from;
  int to;
  /** The part of each of those rows' weight that gets here; null where all weights are whole. */
  double[] weights;
  /** For each of those, by what share it may differ from Weka's; null if it cannot. */
  double[] roundings;

  double weight;
  /** The weight outside its heaviest class. */
  double errorsAsLeaf;
  /** Its classes, each followed by its weight. */
  double[] classWeights;
  /** Whether no training row gets here, so that its parent answers for it. */
  boolean isEmpty;
  /** How much of a row comes here, if the row lacks the value that the parent asks for. */
  double share;

  /** For J48: its classes and its weight as its parent summed them. Null if they are its own. */
  double[] sent;

  double sentWeight;
  /** For J48: the branch that may be raised. */
  int largestBranch;
  /** For J48: the weight that its subtree gets wrong as grown; once pruned, the estimate. */
  double errors;

  Node(int[] rows, int from, int to) {
    this.rows = rows;
    this.from = from;
    this.to = to;
  }

  /** Adds each class's share of its weight. */
  void addShares(double[] totals) {
    for (int i = 0; i < classWeights.length; i += 2) {
      totals[(int) classWeights[i]] += classWeights[i + 1] / weight;
    }
  }

  boolean hasEmptyBranch() {
    return split.isByLevel() && Arrays.stream(children).anyMatch(child -> child.isEmpty);
  }

  void becomeLeaf() {
    split = null;
    children = null;
  }

  /** Returns the node that answers for a row, or that asks for a value which the row lacks. */
  Node descend(Columns columns, int row) {
    Node node = this;
    for (Node next = this; next != null; next = node.next(columns, row)) {
      node = next;
    }
    return node;
  }

  /** Descends for many rows, which step together so that their waits for memory overlap. */
  Node[] descend(Columns columns, int[] rows) {
    Node[] reached = new Node[rows.length];
    Arrays.fill(reached, this);
    int[] moving = new int[rows.length];
    Arrays.setAll(moving, at -> at);
    for (int count = rows.length, moved = 0; count > 0; count = moved, moved = 0) {
      for (int i = 0; i < count; i++) {
        int at = moving[i];
        Node next = reached[at].next(columns, rows[at]);
        if (next != null) {
          reached[at] = next;
          moving[moved++] = at;
        }
      }
    }
    return reached;
  }

  private Node next(Columns columns, int row) {
    if (split == null || lacksValue(columns, row)) {
      return null;
    }
    Node child = children[split.branchOfTestValue(columns.values[split.feature][row])];
    return child.isEmpty ? null : child;
  }

  boolean lacksValue(Columns columns, int row) {
    return split != null && Double.isNaN(columns.values[split.feature][row]);
  }

  static void checkInterrupt() throws InterruptedException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedException();
    }
  }
}
