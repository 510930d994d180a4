package wekalr.trees;

import java.util.Random;
import weka.classifiers.trees.RandomForest;
import weka.core.Utils;

/** The forest that Weka's RandomForest grows. */
final class Forest implements Predictor {
  private final Columns table;
  private final int[] test;
  private final int classes;
  /**
   * By tree, how far each test row gets, so that the rest of the tree can be collected at once. Or
   * just the root, where the test rows are so many that the tree takes less room.
   */
  private final Node[][] reached;

  private final int maxDepth;
  private final double leastToSplit;
  private final ForestSums sums;
  private final ForestSplitter splitter;

  Forest(RandomForest settings, Examples examples, Columns table, int[] test)
      throws InterruptedException {
    this.table = table;
    this.test = test;
    classes = examples.classNames.length;
    maxDepth = settings.getMaxDepth() > 0 ? settings.getMaxDepth() : Integer.MAX_VALUE;
    leastToSplit = 2 * TreeBuilder.treeOf(settings).getMinNum();
    int asked = settings.getNumFeatures();
    int tried = asked < 1 ? (int) Utils.log2(table.width) + 1 : Math.min(asked, table.width);
    Sample sample;
    if (examples.areComplete) { // the weights only steer the draws, which are whole
      sample = new WholeSample(examples, new RowOrder.OnDemand(examples), examples.rows.length, 1);
      sums = new WholeSums((WholeSample) sample);
    } else {
      sample = new FractionalSample(examples, 0, true);
      sums = new ForestFractions((FractionalSample) sample);
    }
    splitter = new ForestSplitter(sample, sums, tried);

    reached = new Node[settings.getNumIterations()][];
    Bootstrap bootstrap = new Bootstrap(examples);
    Random treeSeeds = new SerialRandom(settings.getSeed());
    for (int i = 0; i < reached.length; i++) {
      Examples drawn = bootstrap.draw(new SerialRandom(settings.getSeed() + i));
      Node root = sums.startTree(drawn);
      splitter.startTree(randomFor(drawn, treeSeeds.nextInt()));
      grow(root, 0);
      reached[i] = test.length > examples.rows.length ? new Node[] {root} : root.descend(table, test);
    }
  }

  /** Weka reseeds each tree from the text of one of its rows, class included. */
  private static Random randomFor(Examples drawn, long seed) {
    int row = drawn.rows[new SerialRandom(seed).nextInt(drawn.rows.length)];
    String text = drawn.columns.text(row) + Utils.quote(drawn.classNames[drawn.classOf[row]]);
    return new SerialRandom(text.hashCode() + seed);
  }

  /** Depth first and left first, since all nodes draw from one generator. */
  private void grow(Node node, int depth) throws InterruptedException {
    if (!Utils.eq(node.errorsAsLeaf, 0) && node.weight >= leastToSplit && depth < maxDepth) {
      Node.checkInterrupt();
      node.split = splitter.find(node);
    }
    if (node.split != null) {
      sums.divide(node, splitter.bestCut);
    }
    node.rows = null;
    node.weights = null;
    node.roundings = null;
    for (int branch = 0; node.split != null && branch < node.children.length; branch++) {
      grow(node.children[branch], depth + 1);
    }
  }

  /** Each tree's shares are added in the trees' order, and then divided by their sum. */
  @Override
  public double[][] distributions(int from, int to) throws InterruptedException {
    double[][] totals = new double[to - from][classes];
    for (Node[] nodes : reached) {
      Node.checkInterrupt();
      for (int at = from; at < to; at++) {
        addShares(nodes[Math.min(at, nodes.length - 1)], test[at], totals[at - from]);
      }
    }
    for (double[] total : totals) {
      Utils.normalize(total);
    }
    return totals;
  }

  private void addShares(Node start, int row, double[] totals) {
    Node node = start.descend(table, row);
    if (!node.lacksValue(table, row)) {
      for (int i = 0; i < node.classWeights.length; i += 2) {
        totals[(int) node.classWeights[i]] += node.classWeights[i + 1] / node.weight;
      }
      return;
    }
    // Each branch's whole answer is weighted, and the blend is finished before it is added.
    double[] blend = new double[classes];
    for (Node child : node.children) {
      if (!child.isEmpty) {
        double[] answer = new double[classes];
        addShares(child, row, answer);
        for (int label = 0; label < classes; label++) {
          blend[label] += child.share * answer[label];
        }
      }
    }
    for (int label = 0; label < classes; label++) {
      totals[label] += blend[label];
    }
  }
}
