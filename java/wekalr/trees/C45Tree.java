package wekalr.trees;

import java.util.Arrays;
import weka.classifiers.trees.J48;

/** The tree that Weka's J48 grows. */
final class C45Tree implements Predictor {
  private final Examples examples;
  private final int classes;
  private final boolean laplace;
  private final RowOrder order;
  private final Entropies entropies;
  private final C45Splitter splitter;
  private final C45Node root;

  C45Tree(J48 settings, Examples examples) throws InterruptedException {
    this.examples = examples;
    classes = examples.classNames.length;
    laplace = settings.getUseLaplace();
    order = new KeptOrder(examples);
    order.startTree(examples);
    entropies = new Entropies(examples, examples.totalWeight);
    splitter =
        new C45Splitter(
            examples, order, entropies, settings.getMinNumObj(), settings.getBinarySplits());
    root = grow(0, examples.rows.length);
    if (!settings.getUnpruned()) {
      new C45Pruner(order, settings.getConfidenceFactor()).prune(root);
    }
    noteClasses(root);
  }

  private C45Node grow(int from, int to) throws InterruptedException {
    Node.checkInterrupt();
    entropies.enter(examples, order.rows, from, to);
    C45Node node = new C45Node();
    node.take(entropies.node, from, to);
    node.split = splitter.find(from, to);
    if (node.split != null) {
      int[] bounds = order.divide(node.split, from, to);
      node.children = new Node[node.split.branches];
      for (int branch = 0; branch < node.children.length; branch++) {
        node.children[branch] = grow(bounds[branch], bounds[branch + 1]);
        node.errors += node.child(branch).errors;
      }
    }
    // A subtree that corrects no row collapses. Weka does that top down, to the same effect.
    if (node.split == null || node.errors >= node.errorsAsLeaf) {
      node.becomeLeaf(node.errorsAsLeaf);
    }
    return node;
  }

  private void noteClasses(C45Node node) {
    if (node.split == null || node.split.isByLevel()) {
      entropies.node.count(examples, order.rows, node.from, node.to);
      node.classWeights = entropies.node.pairs();
    }
    for (int branch = 0; node.split != null && branch < node.children.length; branch++) {
      noteClasses(node.child(branch));
    }
  }

  @Override
  public double[][] distributions(int[] rows) {
    double[][] found = new double[rows.length][];
    Arrays.setAll(found, i -> shares(root, rows[i], 1));
    return found;
  }

  /** Unlike a forest's tree, J48 carries a missing value's weights down to the leaves. */
  private double[] shares(Node start, int row, double reach) {
    Node node = start.descend(examples.columns, row);
    double[] shares = new double[classes];
    if (node.lacksValue(examples.columns, row)) {
      for (Node child : node.children) {
        if (child.weight > 0) {
          double[] answer = shares(child, row, child.weight / (double) node.weight * reach);
          for (int label = 0; label < classes; label++) {
            shares[label] += answer[label];
          }
        }
      }
      return shares;
    }
    int extra = laplace ? 1 : 0;
    double total = node.weight + extra * classes;
    if (laplace) {
      Arrays.fill(shares, reach * (1 / total));
    }
    for (int i = 0; i < node.classWeights.length; i += 2) {
      shares[node.classWeights[i]] = reach * ((node.classWeights[i + 1] + extra) / total);
    }
    return shares;
  }
}
