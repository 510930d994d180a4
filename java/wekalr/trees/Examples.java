package wekalr.trees;

import java.util.Arrays;
import java.util.stream.IntStream;
import weka.core.Utils;

/** The rows that a tree learns from, each with a class and a weight. */
final class Examples {
  /** Outside these, a sum or a share of weights might overflow or vanish. */
  private static final double LIGHTEST = 1e-30;

  private static final double HEAVIEST = 1e30;
  /** Among how many orderings an incomplete ranking of three or four labels is usually shared. */
  private static final int[] PARTS = {1, 2, 3, 4, 6, 12};

  final Columns columns;
  final String[] classNames;
  /** In the order of training, on which a forest's samples and the sums of fractions depend. */
  final int[] rows;
  /** The weights in the same order, or null in a forest's sample. */
  final double[] weights;
  /** The class of each of the table's rows. */
  final int[] classOf;
  /** By the table's row: its weight in parts, or 1 if there are none; 0 if it is not among these. */
  final int[] weightOf;
  /** Each weight is a whole number of parts, of which this many make 1. Or else this is 0. */
  final int parts;
  /** Whether no value is missing. */
  final boolean areComplete;
  /** Whether each row stands for as many of Weka's examples as it weighs, and not for one. */
  final boolean areMerged;

  /**
   * Returns the examples with each run of copies as one row, where J48 then has the same sums. That
   * is so if all weigh 1 and no value is missing. A forest draws its samples from the copies.
   */
  static Examples forJ48(
      Columns table, String[] classNames, int[] chosen, int[] classes, double[] weights) {
    int[] runRows = new int[chosen.length];
    int[] runClasses = new int[chosen.length];
    double[] runLengths = new double[chosen.length];
    int runs = 0;
    for (int i = 0; i < chosen.length; i++) {
      if (weights[i] != 1 || table.hasMissing[chosen[i]] || i + 1 >= EntropyTable.MAX_WEIGHT) {
        return new Examples(table, classNames, chosen, classes, weights, false);
      }
      if (i == 0 || chosen[i] != chosen[i - 1] || classes[i] != classes[i - 1]) {
        runRows[runs] = chosen[i];
        runClasses[runs] = classes[i];
        runs++;
      }
      runLengths[runs - 1]++;
    }
    int[] rows = Arrays.copyOf(runRows, runs);
    return new Examples(table, classNames, rows, runClasses, Arrays.copyOf(runLengths, runs), true);
  }

  static Examples forForest(
      Columns table, String[] classNames, int[] chosen, int[] classes, double[] weights) {
    return new Examples(table, classNames, chosen, classes, weights, false);
  }

  /** A row that stands several times becomes as many rows of a table of their own. */
  private Examples(
      Columns table, String[] classNames, int[] chosen, int[] classes, double[] weights,
      boolean areMerged) {
    boolean[] seen = new boolean[table.rows];
    boolean repeats = false;
    boolean complete = true;
    for (int i = 0; i < chosen.length; i++) {
      int row = chosen[i];
      if (table.hasHuge[row] || !(weights[i] >= LIGHTEST && weights[i] <= HEAVIEST)) {
        throw new NotCovered();
      }
      repeats |= seen[row];
      seen[row] = true;
      complete &= !table.hasMissing[row];
    }
    if (chosen.length > EntropyTable.MAX_WEIGHT) {
      throw new NotCovered();
    }
    this.classNames = classNames;
    this.weights = weights;
    columns = repeats ? table.repeating(chosen) : table;
    rows = repeats ? IntStream.range(0, chosen.length).toArray() : chosen;
    parts = partsOf(weights);
    areComplete = complete;
    this.areMerged = areMerged;
    classOf = new int[columns.rows];
    weightOf = new int[columns.rows];
    for (int i = 0; i < rows.length; i++) {
      classOf[rows[i]] = classes[i];
      weightOf[rows[i]] = parts > 0 ? (int) Math.round(weights[i] * parts) : 1;
    }
  }

  private static int partsOf(double[] weights) {
    for (int parts : PARTS) {
      int at = 0;
      while (at < weights.length && weights[at] == Math.rint(weights[at] * parts) / parts) {
        at++;
      }
      if (at == weights.length && Utils.sum(weights) * parts < EntropyTable.MAX_WEIGHT) {
        return parts;
      }
    }
    return 0;
  }

  /** The same rows with other, whole weights, less those whose weight is now 0. */
  Examples(Examples all, int[] weightOf) {
    int[] kept = new int[all.rows.length + 1];
    this.rows = Arrays.copyOf(kept, keepWeighted(all.rows, weightOf, kept));
    this.weightOf = weightOf;
    columns = all.columns;
    classNames = all.classNames;
    classOf = all.classOf;
    weights = null;
    parts = 1;
    areComplete = all.areComplete;
    areMerged = false;
  }

  /** Copies the rows that have weight, and counts them. `into` needs one place to spare. */
  static int keepWeighted(int[] rows, int[] weightOf, int[] into) {
    int size = 0;
    for (int row : rows) {
      into[size] = row;
      size += -weightOf[row] >>> 31; // 1 if it is above 0; a branch here would be a coin toss
    }
    return size;
  }

  /** Returns the examples' largest value up to a bound that lies between two rows' values. */
  double largestUpTo(int feature, double bound, int lowerRow, int upperRow) {
    double[] values = columns.values[feature];
    int[] order = columns.order[feature];
    int within = columns.places[feature][lowerRow];
    for (int beyond = columns.places[feature][upperRow]; beyond - within > 1; ) {
      int middle = (within + beyond) >>> 1;
      if (values[order[middle]] <= bound) {
        within = middle;
      } else {
        beyond = middle;
      }
    }
    while (weightOf[order[within]] == 0) {
      within--;
    }
    double largest = values[order[within]];
    // Of 0 and -0, Weka's text shows the one that comes first.
    int first = 0;
    while (largest == 0 && values[rows[first]] != 0) {
      first++;
    }
    return largest == 0 ? values[rows[first]] : largest;
  }
}
