package wekalr.trees;

import static wekalr.trees.Tolerance.reaches;

import weka.classifiers.trees.j48.Stats;
import weka.core.Utils;

/** J48's pruning: bottom up, a subtree gives way to a leaf or to its own largest branch. */
final class C45Pruner {
  /** A simpler tree may be this much worse. */
  private static final double SLACK = 0.1;
  /** Two estimates of errors drift apart by less than this many times the drift of the weights. */
  private static final double STEEPEST = 32;

  private final Sample sample;
  private final C45Sums sums;
  private final float confidence;
  private final int[] newcomers;

  C45Pruner(Sample sample, C45Sums sums, float confidence) {
    this.sample = sample;
    this.sums = sums;
    this.confidence = confidence;
    this.newcomers = new int[sample.examples.rows.length];
  }

  /** Returns the node, or what takes its place. */
  Node prune(Node node) throws InterruptedException {
    Node.checkInterrupt();
    double asLeaf = estimate(node.weight, node.errorsAsLeaf);
    if (node.split == null) {
      node.errors = asLeaf;
      return node;
    }
    double asTree = 0;
    for (int branch = 0; branch < node.children.length; branch++) {
      node.children[branch] = prune(node.children[branch]);
      asTree += node.children[branch].errors;
    }
    Node largest = node.children[node.largestBranch];
    double raised = estimateRaised(node, largest);
    double drift = STEEPEST * sample.drift(node);
    if (reaches(asTree + SLACK, asLeaf, drift) && reaches(raised + SLACK, asLeaf, drift)) {
      node.becomeLeaf();
      node.errors = asLeaf;
      return node;
    }
    if (reaches(asTree + SLACK, raised, drift)) {
      return prune(raised(node, largest));
    }
    node.errors = asTree;
    return node;
  }

  /** Returns a copy of a subtree that has all of a node's rows. */
  private Node raised(Node node, Node subtree) {
    Node copy = sums.leafOf(node);
    copy.share = node.share;
    copy.sent = node.sent;
    copy.sentWeight = node.sentWeight;
    refill(copy, subtree);
    return copy;
  }

  private void refill(Node leaf, Node shape) {
    leaf.isEmpty &= shape.isEmpty;
    leaf.split = shape.split;
    if (shape.split != null) {
      sums.divideAgain(leaf);
      for (int branch = 0; branch < shape.children.length; branch++) {
        refill(leaf.children[branch], shape.children[branch]);
      }
    }
  }

  private double estimateRaised(Node node, Node largest) {
    if (!(sample instanceof WholeSample)) {
      return estimate(raised(node, largest));
    }
    int before = largest.from - node.from;
    int after = node.to - largest.to;
    System.arraycopy(node.rows, node.from, newcomers, 0, before);
    System.arraycopy(node.rows, largest.to, newcomers, before, after);
    return estimateWithNewcomers(largest, 0, before + after);
  }

  /** The sums nest as the tree does, which is how Weka rounds them. */
  private double estimate(Node node) {
    if (node.split == null) {
      return estimate(node.weight, node.errorsAsLeaf);
    }
    double sum = 0;
    for (Node child : node.children) {
      sum += estimate(child);
    }
    return sum;
  }

  /** With whole weights, only the rows that a pruned subtree lacks need be sent down it. */
  private double estimateWithNewcomers(Node node, int from, int to) {
    if (from == to) {
      return node.errors;
    }
    if (node.split == null) {
      double parts = sample.examples.parts;
      sample.classes.load(node, parts);
      sample.classes.add(sample.examples, newcomers, from, to);
      return estimate(sample.classes.total / parts, sample.classes.errors() / parts);
    }
    int[] bounds = ((WholeSample) sample).order.partitioner.divide(node.split, newcomers, from, to);
    double sum = 0;
    for (int branch = 0; branch < node.children.length; branch++) {
      sum += estimateWithNewcomers(node.children[branch], bounds[branch], bounds[branch + 1]);
    }
    return sum;
  }

  private double estimate(double weight, double errors) {
    return Utils.eq(weight, 0) ? 0 : errors + Stats.addErrs(weight, errors, confidence);
  }
}
