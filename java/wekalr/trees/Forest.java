package wekalr.trees;

import java.util.Random;
import weka.classifiers.trees.RandomForest;
import weka.core.Utils;
import wekalr.trees.FractionalSample.Sums;

/** The forest that Weka's RandomForest grows. */
final class Forest implements Predictor {
  /** With up to this many features for each that is tried, keeping all sorted is the quicker way. */
  private static final double NARROW = 3;

  private final Columns table;
  private final Ballot ballot;
  private final int maxDepth;
  private final double leastToSplit;
  private final SortedView sorted;
  /** For the nodes that are small enough to pack. */
  private final ForestView small;

  private final ForestSplitter splitter;

  /** If not `toTheBit`, a test row hears no more trees once its likeliest class is certain. */
  Forest(RandomForest settings, Examples examples, Columns table, int[] test, boolean toTheBit)
      throws InterruptedException {
    this.table = table;
    maxDepth = settings.getMaxDepth() > 0 ? settings.getMaxDepth() : Integer.MAX_VALUE;
    leastToSplit = 2 * TreeBuilder.treeOf(settings).getMinNum();
    int asked = settings.getNumFeatures();
    int tried = asked < 1 ? (int) Utils.log2(table.width) + 1 : Math.min(asked, table.width);
    if (examples.areComplete) { // the weights only steer the draws, which are whole
      boolean isNarrow = table.width <= NARROW * tried;
      RowOrder order = isNarrow ? new RowOrder.Kept(examples) : new RowOrder.OnDemand(examples);
      WholeSample sample = new WholeSample(examples, order, examples.rows.length, 1);
      sorted = new SortedView(sample, new WholeSums(sample));
      small = table.mostLevels == 0 ? new PackedView(sample) : sorted;
    } else {
      FractionalSample sample = new FractionalSample(examples, 0, Sums.ONCE_ESTIMATED);
      sorted = new SortedView(sample, new ForestFractions(sample));
      small = sorted;
    }
    splitter = new ForestSplitter(examples, tried);

    ballot = Ballot.of(table, test, examples, settings.getNumIterations(), toTheBit);
    Bootstrap bootstrap = new Bootstrap(examples);
    Random treeSeeds = new SerialRandom(settings.getSeed());
    for (int i = 0; ballot.isOpen(); i++) {
      Examples drawn = bootstrap.draw(new SerialRandom(settings.getSeed() + i));
      Node root = sorted.startTree(drawn);
      splitter.startTree(randomFor(drawn, treeSeeds.nextInt()));
      growFor(ballot.open.clone(), root);
      ballot.hear(root);
    }
  }

  /** Weka reseeds each tree from the text of one of its rows, class included. */
  private static Random randomFor(Examples drawn, long seed) {
    int row = drawn.rows[new SerialRandom(seed).nextInt(drawn.rows.length)];
    String text = drawn.columns.text(row) + Utils.quote(drawn.classNames[drawn.classOf[row]]);
    return new SerialRandom(text.hashCode() + seed);
  }

  /**
   * All nodes draw from one generator, depth first and left first. So none can be left out but those
   * that come after the last one that these rows reach. It overwrites the list.
   */
  private void growFor(int[] rows, Node root) throws InterruptedException {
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

  /** False if it stays a leaf. */
  private boolean divide(Node node, int depth) throws InterruptedException {
    if (!Utils.eq(node.errorsAsLeaf, 0) && node.weight >= leastToSplit && depth < maxDepth) {
      Node.checkInterrupt();
      ForestView view = PackedView.fits(node) ? small : sorted;
      node.split = splitter.find(node, view);
      if (node.split != null) {
        view.divide(node, splitter.bestCut);
      }
    }
    node.rows = null;
    node.weights = null;
    return node.split != null;
  }

  @Override
  public double[][] distributions(int from, int to) throws InterruptedException {
    return ballot.distributions(from, to);
  }
}
