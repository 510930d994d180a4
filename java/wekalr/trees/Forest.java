package wekalr.trees;

import java.util.Random;
import weka.classifiers.trees.RandomForest;
import weka.core.Utils;

/** The forest that Weka's RandomForest grows. */
final class Forest implements Predictor {
  /** Keeping all features sorted pays while there are at most this many for each one tried. */
  private static final int FEATURES_PER_TRIED = 3;

  private final Columns columns;
  private final int classes;
  private final Node[] trees;

  private final int maxDepth;
  private final double leastToSplit;
  private final RowOrder order;
  private final Entropies entropies;
  private final ForestSplitter splitter;

  Forest(RandomForest settings, Examples examples) throws InterruptedException {
    columns = examples.columns;
    classes = examples.classNames.length;
    maxDepth = settings.getMaxDepth() > 0 ? settings.getMaxDepth() : Integer.MAX_VALUE;
    leastToSplit = 2 * TreeBuilder.treeOf(settings).getMinNum();
    int asked = settings.getNumFeatures();
    int tried = asked < 1 ? (int) Utils.log2(columns.width) + 1 : Math.min(asked, columns.width);
    boolean narrow = columns.width <= FEATURES_PER_TRIED * tried;
    order = narrow ? new KeptOrder(examples) : new OnDemandOrder(examples);
    entropies = new Entropies(examples, examples.rows.length);
    splitter = new ForestSplitter(columns, order, entropies, tried);

    trees = new Node[settings.getNumIterations()];
    Bootstrap bootstrap = new Bootstrap(examples);
    Random treeSeeds = new SerialRandom(settings.getSeed());
    for (int i = 0; i < trees.length; i++) {
      Examples sample = bootstrap.draw(new SerialRandom(settings.getSeed() + i));
      order.startTree(sample);
      splitter.startTree(randomFor(sample, treeSeeds.nextInt()));
      trees[i] = grow(sample, 0, sample.rows.length, 0);
    }
  }

  /** Weka reseeds each tree from the text of one of its rows, class included. */
  private Random randomFor(Examples sample, long seed) {
    int row = sample.rows[new SerialRandom(seed).nextInt(sample.rows.length)];
    String text = columns.text(row) + Utils.quote(sample.classNames[sample.classOf[row]]);
    return new SerialRandom(text.hashCode() + seed);
  }

  /** Depth first and left first, since all nodes draw from one generator. */
  private Node grow(Examples sample, int from, int to, int depth) throws InterruptedException {
    Node.checkInterrupt();
    entropies.enter(sample, order.rows, from, to);
    Tally tally = entropies.node;
    Node node = new Node();
    node.weight = tally.total;
    if (tally.size > 1 && tally.total >= leastToSplit && depth < maxDepth) {
      node.split = splitter.find(from, to);
    }
    if (node.split == null || node.split.isByLevel()) {
      node.classWeights = tally.pairs();
    }
    if (node.split != null) {
      int[] bounds = order.divide(node.split, from, to);
      node.children = new Node[node.split.branches];
      for (int branch = 0; branch < node.children.length; branch++) {
        node.children[branch] = grow(sample, bounds[branch], bounds[branch + 1], depth + 1);
      }
    }
    return node;
  }

  /** Each tree's shares are added in the trees' order, and then divided by their sum. */
  @Override
  public double[][] distributions(int[] rows) throws InterruptedException {
    double[][] sums = new double[rows.length][classes];
    for (Node tree : trees) {
      Node.checkInterrupt();
      for (int i = 0; i < rows.length; i++) {
        addShares(tree, rows[i], sums[i]);
      }
    }
    for (double[] sum : sums) {
      Utils.normalize(sum);
    }
    return sums;
  }

  private void addShares(Node start, int row, double[] sums) {
    Node node = start.descend(columns, row);
    if (!node.lacksValue(columns, row)) {
      for (int i = 0; i < node.classWeights.length; i += 2) {
        sums[node.classWeights[i]] += node.classWeights[i + 1] / (double) node.weight;
      }
      return;
    }
    // Each branch's whole answer is weighted, and the blend is finished before it is added.
    double[] blend = new double[classes];
    for (Node child : node.children) {
      if (child.weight > 0) {
        double[] answer = new double[classes];
        addShares(child, row, answer);
        for (int label = 0; label < classes; label++) {
          blend[label] += child.weight / (double) node.weight * answer[label];
        }
      }
    }
    for (int label = 0; label < classes; label++) {
      sums[label] += blend[label];
    }
  }
}
