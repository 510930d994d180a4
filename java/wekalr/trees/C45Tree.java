package wekalr.trees;

import java.util.Arrays;
import weka.classifiers.trees.J48;
import weka.core.Utils;
import wekalr.trees.FractionalSample.Sums;

/** The tree that Weka's J48 grows. */
final class C45Tree implements Predictor {
  private final Columns table;
  private final int[] test;
  private final int classes;
  private final boolean laplace;
  private final Sample sample;
  private final C45Sums sums;
  private final C45Splitter splitter;
  final Node root;

  /**
   * Without `exactProbabilities` it may throw `InDoubt`, and only the classes are Weka's. With no
   * test rows, it is a tree to be kept.
   */
  C45Tree(J48 settings, Examples examples, Columns table, int[] test, boolean exactProbabilities)
      throws InterruptedException {
    this.table = table;
    this.test = test;
    classes = examples.classNames.length;
    laplace = settings.getUseLaplace();
    if (isWhole(examples, exactProbabilities)) {
      int total = (int) Math.round(Utils.sum(examples.weights) * examples.parts);
      sample = new WholeSample(examples, new RowOrder.Kept(examples), total, examples.parts);
      sums = new WholeSums((WholeSample) sample);
    } else {
      Sums order = exactProbabilities ? Sums.ALWAYS : Sums.IN_ANY_ORDER;
      sample = new FractionalSample(examples, C45Splitter.LEAST_COUNTED, order);
      sums = new C45Fractions((FractionalSample) sample, test.length == 0);
    }
    splitter =
        new C45Splitter(examples, sample, sums, settings.getMinNumObj(), settings.getBinarySplits());
    Node grown = sums.startTree(examples);
    grow(grown);
    boolean asGrown = settings.getUnpruned();
    root = asGrown ? grown : new C45Pruner(sample, sums, settings.getConfidenceFactor()).prune(grown);
    for (int at = 0; at < test.length && sample.drift(root) > 0; at++) {
      checkHasOneLikeliest(shares(root, test[at], 1));
    }
  }

  /** Thirds will do only while Weka's sums of them are too close to ours to turn a comparison. */
  private static boolean isWhole(Examples examples, boolean exactProbabilities) {
    double drift = Sample.roundingOfSums(examples.rows.length) * Utils.sum(examples.weights);
    boolean mayRound = !exactProbabilities && drift < Utils.SMALL / 4;
    return examples.areComplete && examples.parts > 0 && (examples.parts % 3 > 0 || mayRound);
  }

  private static void checkHasOneLikeliest(double[] shares) {
    int best = Utils.maxIndex(shares);
    for (int classIndex = 0; classIndex < shares.length; classIndex++) {
      Tolerance.checkApart(shares[classIndex], shares[best], classIndex == best ? 0 : Utils.SMALL);
    }
  }

  private void grow(Node node) throws InterruptedException {
    Node.checkInterrupt();
    node.split = splitter.find(node);
    if (node.split == null) {
      node.errors = node.errorsAsLeaf;
      return;
    }
    sums.divide(node, splitter.bestCut);
    for (Node child : node.children) {
      grow(child);
      node.errors += child.errors;
    }
    // A subtree that corrects next to nothing collapses. Weka does that top down, to the same effect.
    if (Tolerance.isAtLeast(node.errors, node.errorsAsLeaf - 1e-3, 4 * sample.drift(node))) {
      node.becomeLeaf();
    }
  }

  @Override
  public double[][] distributions(int from, int to) {
    double[][] distributions = new double[to - from][];
    Arrays.setAll(distributions, i -> shares(root, test[from + i], 1));
    return distributions;
  }

  /** Unlike a forest's tree, J48 carries a missing value's weights down to the leaves. */
  private double[] shares(Node start, int row, double reach) {
    Node node = start.descend(table, row);
    double[] shares = new double[classes];
    if (node.lacksValue(table, row)) {
      for (Node child : node.children) {
        if (!child.isEmpty) {
          double[] answer = shares(child, row, child.share * reach);
          for (int classIndex = 0; classIndex < classes; classIndex++) {
            shares[classIndex] += answer[classIndex];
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
    for (int i = 0; i < node.classWeights.length && !Utils.eq(total, 0); i += 2) {
      shares[(int) node.classWeights[i]] = reach * ((node.classWeights[i + 1] + extra) / total);
    }
    return shares;
  }
}
