package wekalr.trees;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import weka.core.ContingencyTables;
import weka.core.Utils;

/**
 * RandomTree's sums where values are missing. Its tables, of branches by classes, leave out what the
 * node lacks, since adding 0 changes nothing.
 */
final class ForestFractions implements ForestSums {
  private final FractionalSample sample;
  private final Tally classes;
  private final double[] byClass;
  /** By feature: the table of the split that was rated in this node, and its branches' shares. */
  private final double[][][] tables;

  private final double[][] sharesOf;

  ForestFractions(FractionalSample sample) {
    this.sample = sample;
    classes = sample.classes;
    byClass = new double[classes.weights.length];
    tables = new double[sample.columns.width][][];
    sharesOf = new double[sample.columns.width][];
  }

  @Override
  public Node startTree(Examples examples) {
    double[] weights = new double[examples.rows.length];
    Arrays.setAll(weights, at -> examples.weightOf[examples.rows[at]]);
    Node root = sample.root(examples, weights);
    classes.clear();
    classes.add(examples, root.rows, 0, root.to);
    classes.describe(root, 1);
    return root;
  }

  @Override
  public double gainOfCut(int cut) {
    double prior = ContingencyTables.entropyOverColumns(new double[][] {present(sample.known)});
    return prior - ContingencyTables.entropyConditionedOnRows(atCut(cut));
  }

  /** It is called once for each feature of a node, and keeps that table for `divide`. */
  @Override
  public double gainOfSplit(int feature, int cut) {
    double[][] table = table(feature, cut);
    return ContingencyTables.entropyOverColumns(table)
        - ContingencyTables.entropyConditionedOnRows(table);
  }

  /** Returns a split's table, with the rows that have no value shared out among the branches. */
  private double[][] table(int feature, int cut) {
    double[][] table = sample.columns.levels[feature] == 0 ? atCut(cut) : byLevel();
    double[] shares = new double[table.length];
    for (int branch = 0; branch < table.length; branch++) {
      shares[branch] = Utils.sum(table[branch]);
    }
    Utils.normalize(shares);
    for (int at = sample.end; at < sample.node.to; at++) {
      int row = sample.sorted[at];
      int column = Arrays.binarySearch(classes.present, 0, classes.size, sample.examples.classOf[row]);
      for (int branch = 0; branch < table.length; branch++) {
        table[branch][column] += shares[branch] * sample.weightOf[row];
      }
    }
    tables[feature] = table;
    sharesOf[feature] = shares;
    return table;
  }

  private double[][] atCut(int cut) {
    sample.moveTo(cut);
    return new double[][] {present(sample.before), present(sample.after)};
  }

  private double[][] byLevel() {
    List<double[]> table = new ArrayList<>();
    for (int start = 0, end; start < sample.end; start = end) {
      end = sample.endOfValue(start);
      sample.sum(start, end, byClass);
      table.add(present(byClass));
    }
    return table.toArray(new double[0][]);
  }

  private double[] present(double[] weights) {
    double[] kept = new double[classes.size];
    for (int i = 0; i < kept.length; i++) {
      kept[i] = weights[classes.present[i]];
    }
    return kept;
  }

  /** A child keeps its line of the table, with whatever rounding has left there. */
  @Override
  public void divide(Node node, int cut) {
    double[][] table = tables[node.split.feature];
    double[] shares = sharesOf[node.split.feature];
    int[] branchOf = new int[table.length];
    double[] allShares = new double[node.split.branches];
    for (int line = 0, start = 0; line < table.length; line++) {
      branchOf[line] = node.split.branchOf(sample.valueAt(start));
      allShares[branchOf[line]] = shares[line];
      start = node.split.isByLevel() ? sample.endOfValue(start) : cut;
    }
    sample.deal(allShares, 0, 0);
    for (Node child : node.children) {
      child.isEmpty = child.to == 0;
    }
    for (int line = 0; line < table.length; line++) {
      describe(node.children[branchOf[line]], table[line]);
    }
  }

  private void describe(Node child, double[] weights) {
    double heaviest = 0;
    for (int i = 0; i < weights.length; i++) {
      byClass[classes.present[i]] = weights[i];
      heaviest = Math.max(heaviest, weights[i]);
    }
    child.classWeights = sample.pairs(byClass);
    child.weight = Utils.sum(weights);
    child.errorsAsLeaf = child.weight - heaviest;
  }
}
