package wekalr.trees;

import java.util.Arrays;
import weka.core.Utils;

/** Collects the votes of a forest's trees on the test rows. Weka adds them in the trees' order. */
abstract class ForestVotes implements Predictor {
  /** So many totals take about the room that a tree takes for each of its training rows. */
  private static final int TOTALS_PER_EXAMPLE = 32;

  final Columns table;
  final int[] test;
  final int classes;
  final int trees;
  /** The table's rows on which the next tree must vote. */
  int[] open;

  int treesAdded;

  private ForestVotes(Columns table, int[] test, int classes, int trees) {
    this.table = table;
    this.test = test;
    this.classes = classes;
    this.trees = trees;
    open = test;
  }

  /** Without `exactProbabilities`, only the likeliest classes need be the whole forest's. */
  static ForestVotes of(
      Columns table, int[] test, Examples examples, int trees, boolean exactProbabilities) {
    int classes = examples.classNames.length;
    if ((long) test.length * classes <= (long) TOTALS_PER_EXAMPLE * examples.rows.length) {
      return new Running(table, test, classes, trees, exactProbabilities);
    }
    return new Deferred(table, test, classes, trees, test.length > examples.rows.length);
  }

  final boolean isOpen() {
    return treesAdded < trees && open.length > 0;
  }

  /** Adds the votes of a tree, which must be grown wherever the open rows go. */
  abstract void addTree(Node root);

  abstract double[] totals(int at);

  @Override
  public final double[][] distributions(int from, int to) throws InterruptedException {
    double[][] distributions = new double[to - from][];
    for (int at = from; at < to; at++) {
      Node.checkInterrupt();
      distributions[at - from] = totals(at);
      Utils.normalize(distributions[at - from]);
    }
    return distributions;
  }

  final void addShares(Node start, int row, double[] totals) {
    Node node = start.descend(table, row);
    if (!node.lacksValue(table, row)) {
      node.addShares(totals);
      return;
    }
    // Each branch's whole answer is weighted, and the blend is finished before it is added.
    double[] blend = new double[classes];
    for (Node child : node.children) {
      if (!child.isEmpty) {
        double[] answer = new double[classes];
        addShares(child, row, answer);
        for (int classIndex = 0; classIndex < classes; classIndex++) {
          blend[classIndex] += child.share * answer[classIndex];
        }
      }
    }
    for (int classIndex = 0; classIndex < classes; classIndex++) {
      totals[classIndex] += blend[classIndex];
    }
  }

  /** Adds each tree's votes at once, and so can close a row that the other trees cannot turn. */
  private static final class Running extends ForestVotes {
    /** Rounding can leave a leaf's shares a little outside 0 and 1. */
    private static final double MOST_PER_TREE = 1.001;

    private final boolean needsAllTrees;
    private final double[][] totals;
    /** The same arrays, in the order of the open rows. */
    private final double[][] openTotals;

    Running(Columns table, int[] test, int classes, int trees, boolean needsAllTrees) {
      super(table, test, classes, trees);
      this.needsAllTrees = needsAllTrees;
      totals = new double[test.length][classes];
      openTotals = totals.clone();
    }

    @Override
    void addTree(Node root) {
      Node[] reached = root.descend(table, open);
      for (int i = 0; i < open.length; i++) {
        addShares(reached[i], open[i], openTotals[i]);
      }
      treesAdded++;
      if (!needsAllTrees && treesAdded > trees / 2) {
        closeWithLeadOver(MOST_PER_TREE * (trees - treesAdded));
      }
    }

    private void closeWithLeadOver(double votesToCome) {
      int[] rows = new int[open.length];
      int kept = 0;
      for (int i = 0; i < open.length; i++) {
        if (hasRival(openTotals[i], votesToCome)) {
          rows[kept] = open[i];
          openTotals[kept++] = openTotals[i];
        }
      }
      open = Arrays.copyOf(rows, kept);
    }

    private static boolean hasRival(double[] totals, double votesToCome) {
      double bar = totals[Utils.maxIndex(totals)] - votesToCome;
      int contenders = 0;
      for (double total : totals) {
        contenders += total >= bar ? 1 : 0;
      }
      return contenders > 1;
    }

    @Override
    double[] totals(int at) {
      return totals[at].clone();
    }
  }

  /** For very many classes or test rows, whose totals have room only a few rows at a time. */
  private static final class Deferred extends ForestVotes {
    private final boolean keepsRoots;
    /** By tree, how far each test row gets, or just the root if the whole tree takes less room. */
    private final Node[][] reached;

    Deferred(Columns table, int[] test, int classes, int trees, boolean keepsRoots) {
      super(table, test, classes, trees);
      this.keepsRoots = keepsRoots;
      reached = new Node[trees][];
    }

    @Override
    void addTree(Node root) {
      reached[treesAdded++] = keepsRoots ? new Node[] {root} : root.descend(table, test);
    }

    @Override
    double[] totals(int at) {
      double[] totals = new double[classes];
      for (Node[] nodes : reached) {
        addShares(nodes[keepsRoots ? 0 : at], test[at], totals);
      }
      return totals;
    }
  }
}
