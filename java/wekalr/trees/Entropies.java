package wekalr.trees;

/**
 * The entropies of the ways to split one node, in nats times its weight.
 *
 * <p>These methods repeat Weka's operations in Weka's order: the best splits often tie
 * mathematically, and then rounding decides. They skip the classes that the node lacks, since adding
 * 0 changes nothing.
 */
final class Entropies {
  final Tally node;
  final EntropyTable table;
  /** The weight of the first branch, in the last exact entropy of two branches. */
  int firstWeight;

  private final int[] first; // by class; all 0 between calls
  Examples examples;

  Entropies(Examples all, int maxWeight) {
    node = new Tally(all.classNames.length);
    table = EntropyTable.upTo(maxWeight);
    first = new int[all.classNames.length];
  }

  void enter(Examples examples, int[] rows, int from, int to) {
    this.examples = examples;
    node.count(examples, rows, from, to);
  }

  double exactPrior() {
    node.sort();
    double sum = 0;
    for (int i = 0; i < node.size; i++) {
      sum += table.exact[node.weights[node.present[i]]];
    }
    return table.exact[node.total] - sum;
  }

  /** With the rows before `cut` in the first branch. Only the shorter side is counted. */
  double exactAtCut(int[] sorted, int from, int cut, int to) {
    if (cut - from <= to - cut) {
      return exactAgainstRest(sorted, from, cut);
    }
    firstWeight = node.total - countFirst(sorted, cut, to);
    for (int i = 0; i < node.size; i++) {
      first[node.present[i]] = node.weights[node.present[i]] - first[node.present[i]];
    }
    return exactOfTwo();
  }

  /** With some rows in the first branch, and the node's other rows in the second. */
  double exactAgainstRest(int[] rows, int from, int to) {
    firstWeight = countFirst(rows, from, to);
    return exactOfTwo();
  }

  /** With a branch per value, whose weights go into `branchWeights` in order, ended by a 0. */
  double exactByValue(int[] sorted, int from, int to, double[] values, int[] branchWeights) {
    node.sort();
    double sum = 0;
    int branch = 0;
    for (int start = from, end; start < to; start = end) {
      end = RowOrder.endOfValue(sorted, start, to, values);
      branchWeights[branch] = countFirst(sorted, start, end);
      for (int i = 0; i < node.size; i++) {
        sum += table.exact[first[node.present[i]]];
        first[node.present[i]] = 0;
      }
      sum -= table.exact[branchWeights[branch++]];
    }
    branchWeights[branch] = 0;
    return -sum;
  }

  private int countFirst(int[] rows, int from, int to) {
    int sum = 0;
    for (int at = from; at < to; at++) {
      first[examples.classOf[rows[at]]] += examples.weightOf[rows[at]];
      sum += examples.weightOf[rows[at]];
    }
    return sum;
  }

  /** One running sum: a branch's classes, less its total, and then the other branch likewise. */
  private double exactOfTwo() {
    node.sort();
    double[] term = table.exact;
    double sum = 0;
    for (int i = 0; i < node.size; i++) {
      sum += term[first[node.present[i]]];
    }
    sum -= term[firstWeight];
    for (int i = 0; i < node.size; i++) {
      int label = node.present[i];
      sum += term[node.weights[label] - first[label]];
      first[label] = 0;
    }
    sum -= term[node.total - firstWeight];
    return -sum;
  }
}
