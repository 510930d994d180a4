package wekalr.trees;

import weka.classifiers.trees.j48.Stats;
import weka.core.Utils;

/** J48's pruning: bottom up, a subtree gives way to a leaf or to its own largest branch. */
final class C45Pruner {
  /** A simpler tree may be this much worse. */
  private static final double SLACK = 0.1;

  private final Examples examples;
  private final int[] rows;
  private final int[] newcomers;
  private final Partitioner partitioner;
  private final Tally tally;
  private final float confidence;

  C45Pruner(RowOrder order, float confidence) {
    this.examples = order.examples;
    this.rows = order.rows;
    this.newcomers = new int[rows.length];
    this.partitioner = order.partitioner;
    this.tally = new Tally(examples.classNames.length);
    this.confidence = confidence;
  }

  void prune(C45Node node) throws InterruptedException {
    Node.checkInterrupt();
    double asLeaf = estimate(node.weight, node.errorsAsLeaf);
    if (node.split == null) {
      node.errors = asLeaf;
      return;
    }
    double asTree = 0;
    C45Node largest = node.child(0);
    for (int branch = 0; branch < node.children.length; branch++) {
      C45Node child = node.child(branch);
      prune(child);
      asTree += child.errors;
      largest = child.weight >= largest.weight ? child : largest; // a tie goes to the later one
    }
    int before = largest.from - node.from;
    int after = node.to - largest.to;
    System.arraycopy(rows, node.from, newcomers, 0, before);
    System.arraycopy(rows, largest.to, newcomers, before, after);
    double raised = estimateWithNewcomers(largest, 0, before + after);

    if (Utils.smOrEq(asLeaf, asTree + SLACK) && Utils.smOrEq(asLeaf, raised + SLACK)) {
      node.becomeLeaf(asLeaf);
    } else if (Utils.smOrEq(raised, asTree + SLACK)) {
      node.split = largest.split;
      node.children = largest.children;
      recount(node, node.from, node.to);
      prune(node);
    } else {
      node.errors = asTree;
    }
  }

  /**
   * A pruned subtree's errors if some more rows came its way. Only those are sent down it. The sums
   * nest as the tree does, which is how Weka rounds them.
   */
  private double estimateWithNewcomers(C45Node node, int from, int to) {
    if (from == to) {
      return node.errors;
    }
    if (node.split == null) {
      tally.count(examples, rows, node.from, node.to);
      tally.add(examples, newcomers, from, to);
      return estimate(tally.total, tally.errors());
    }
    int[] bounds = partitioner.divide(node.split, newcomers, from, to);
    double sum = 0;
    for (int branch = 0; branch < node.children.length; branch++) {
      sum += estimateWithNewcomers(node.child(branch), bounds[branch], bounds[branch + 1]);
    }
    return sum;
  }

  private void recount(C45Node node, int from, int to) {
    tally.count(examples, rows, from, to);
    node.take(tally, from, to);
    if (node.split != null) {
      int[] bounds = partitioner.divide(node.split, rows, from, to);
      for (int branch = 0; branch < node.children.length; branch++) {
        recount(node.child(branch), bounds[branch], bounds[branch + 1]);
      }
    }
  }

  private double estimate(int weight, int errors) {
    return weight == 0 ? 0 : errors + Stats.addErrs(weight, errors, confidence);
  }
}
