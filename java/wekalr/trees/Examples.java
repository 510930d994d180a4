package wekalr.trees;

import java.util.Arrays;

/** The rows that a tree learns from, each with a class and a whole weight. */
final class Examples {
  final Columns columns;
  final String[] classNames;
  /** In the order of training, on which a forest's samples depend. */
  final int[] rows;
  /** By the table's row. */
  final int[] classOf;
  /** By the table's row; 0 for the rows that are not among these. */
  final int[] weightOf;

  final int totalWeight;

  Examples(Columns columns, String[] classNames, int[] rows, int[] classOf, int[] weightOf) {
    this.columns = columns;
    this.classNames = classNames;
    this.rows = rows;
    this.classOf = classOf;
    this.weightOf = weightOf;
    int total = 0;
    for (int row : rows) {
      total += weightOf[row];
    }
    this.totalWeight = total;
  }

  /**
   * Null if a value is missing, a weight is not whole, or a row stands twice. With the first two,
   * Weka's sums depend on the order that its unstable sorts leave behind.
   */
  static Examples of(
      Columns columns, String[] classNames, int[] rows, int[] classes, double[] weights) {
    int[] classOf = new int[columns.rows];
    int[] weightOf = new int[columns.rows];
    double total = 0;
    for (int i = 0; i < rows.length; i++) {
      int row = rows[i];
      boolean whole = weights[i] >= 1 && weights[i] == (int) weights[i];
      if (!whole || !columns.trainable[row] || weightOf[row] > 0) {
        return null;
      }
      classOf[row] = classes[i];
      weightOf[row] = (int) weights[i];
      total += weights[i];
    }
    return total > EntropyTable.MAX_WEIGHT
        ? null
        : new Examples(columns, classNames, rows, classOf, weightOf);
  }

  /** The same rows with other weights, less those whose weight is now 0. */
  Examples reweighted(int[] newWeightOf) {
    int[] kept = new int[rows.length + 1];
    int size = keepWeighted(rows, newWeightOf, kept);
    return new Examples(columns, classNames, Arrays.copyOf(kept, size), classOf, newWeightOf);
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

  /** The largest of the examples' values that does not exceed a bound. There must be one. */
  double largestUpTo(int feature, double bound) {
    double[] values = columns.values[feature];
    int[] order = columns.order[feature];
    int within = 0;
    for (int beyond = order.length; beyond - within > 1; ) {
      int middle = (within + beyond) >>> 1;
      if (values[order[middle]] <= bound) {
        within = middle;
      } else {
        beyond = middle; // as for a missing value, which sorts last
      }
    }
    while (weightOf[order[within]] == 0) {
      within--;
    }
    return values[order[within]];
  }

  boolean haveOneClass(int[] listed, int from, int to) {
    for (int at = from + 1; at < to; at++) {
      if (classOf[listed[at]] != classOf[listed[from]]) {
        return false;
      }
    }
    return true;
  }
}
