package wekalr.trees;

import java.util.Random;
import weka.classifiers.trees.RandomForest;
import weka.core.Utils;
import wekalr.trees.FractionalSample.Sums;

/** The forest that Weka's RandomForest grows. */
final class Forest {
  /** With up to this many features for each that is tried, keeping all sorted is the quicker way. */
  private static final double NARROW = 3;

  private final RandomForest settings;
  private final Examples examples;
  private final Bootstrap bootstrap;
  private final Random treeSeeds;
  private final int maxDepth;
  private final double leastToSplit;
  private final ForestSums sums;
  private final ForestSplitter splitter;

  Forest(RandomForest settings, Examples examples) {
    this.settings = settings;
    this.examples = examples;
    bootstrap = new Bootstrap(examples);
    treeSeeds = new SerialRandom(settings.getSeed());
    maxDepth = settings.getMaxDepth() > 0 ? settings.getMaxDepth() : Integer.MAX_VALUE;
    leastToSplit = 2 * TreeBuilder.treeOf(settings).getMinNum();
    int tried = featuresTried(settings, examples.columns.width);
    Sample sample;
    if (examples.areComplete) { // the weights only steer the draws, which are whole
      boolean isNarrow = examples.columns.width <= NARROW * tried;
      RowOrder order = isNarrow ? new RowOrder.Kept(examples) : new RowOrder.OnDemand(examples);
      WholeSample whole = new WholeSample(examples, order, examples.rows.length, 1);
      sample = whole;
      sums = new WholeSums(whole);
    } else {
      FractionalSample fractional = new FractionalSample(examples, 0, Sums.ONCE_ESTIMATED);
      sample = fractional;
      sums = new ForestFractions(fractional);
    }
    splitter = new ForestSplitter(examples, sample, sums, tried);
  }

  static int featuresTried(RandomForest settings, int width) {
    int asked = settings.getNumFeatures();
    return asked < 1 ? (int) Utils.log2(width) + 1 : Math.min(asked, width);
  }

  /** Without `exactProbabilities`, a test row takes no more votes once its class is certain. */
  Predictor votesOn(Columns table, int[] test, boolean exactProbabilities)
      throws InterruptedException {
    ForestVotes votes =
        ForestVotes.of(table, test, examples, settings.getNumIterations(), exactProbabilities);
    for (int number = 0; votes.isOpen(); number++) {
      Node root = startTree(number);
      growFor(table, votes.open.clone(), root);
      votes.addTree(root);
    }
    return votes;
  }

  FlatTrees whole() throws InterruptedException {
    FlatTrees flat = new FlatTrees();
    for (int number = 0; number < settings.getNumIterations(); number++) {
      Node root = startTree(number);
      grow(root, 0);
      flat.addOfForest(root);
    }
    return flat.trimmed();
  }

  private Node startTree(int number) {
    Examples drawn = bootstrap.draw(new SerialRandom(settings.getSeed() + number));
    Node root = sums.startTree(drawn);
    splitter.startTree(randomFor(drawn, treeSeeds.nextInt()));
    return root;
  }

  /** Returns a tree's generator, which Weka seeds from the text of one row, class included. */
  private static Random randomFor(Examples drawn, long seed) {
    int row = drawn.rows[new SerialRandom(seed).nextInt(drawn.rows.length)];
    String text = drawn.columns.text(row) + Utils.quote(drawn.classNames[drawn.classOf[row]]);
    return new SerialRandom(text.hashCode() + seed);
  }

  /**
   * Grows as much of a tree as some test rows need, and overwrites their list.
   *
   * <p>All nodes draw from one generator, depth first and left first. So the only nodes that can be
   * left out are those after the last one that these rows reach.
   */
  private void growFor(Columns table, int[] rows, Node root) throws InterruptedException {
    Node node = root;
    for (int depth = 0, count = rows.length; divide(node, depth); depth++) {
      Split split = node.split;
      double[] values = table.values[split.feature];
      int last = 0;
      int kept = 0;
      for (int at = 0; at < count; at++) {
        double value = values[rows[at]];
        int branch = Double.isNaN(value) ? split.branches - 1 : split.branchOfTestValue(value);
        kept &= ~(last - branch >> 31); // a later branch starts the list afresh
        last = Math.max(last, branch);
        rows[kept] = rows[at];
        kept += last - branch - 1 >>> 31; // 1 if it takes the last branch so far
      }
      count = kept;
      for (int branch = 0; branch < last; branch++) {
        grow(node.children[branch], depth + 1);
      }
      node = node.children[last];
    }
  }

  private void grow(Node node, int depth) throws InterruptedException {
    if (divide(node, depth)) {
      for (Node child : node.children) {
        grow(child, depth + 1);
      }
    }
  }

  /** Splits a node, or returns false if it stays a leaf. */
  private boolean divide(Node node, int depth) throws InterruptedException {
    if (!Utils.eq(node.errorsAsLeaf, 0) && node.weight >= leastToSplit && depth < maxDepth) {
      Node.checkInterrupt();
      node.split = splitter.find(node);
      if (node.split != null) {
        sums.divide(node, splitter.bestCut);
      }
    }
    node.rows = null;
    node.weights = null;
    return node.split != null;
  }
}
