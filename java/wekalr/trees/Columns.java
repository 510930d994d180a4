package wekalr.trees;

import java.util.Arrays;
import java.util.function.IntFunction;

/** A table's features by column, sorted once for all subsets, folds and trees. */
public final class Columns {
  /** Past this, the midpoint of two values may overflow. */
  private static final double LARGEST = Double.MAX_VALUE / 2;

  final int rows;
  final int width;
  /** By feature, then row. A nominal value is its level's index. */
  final double[][] values;
  /** The number of levels of each nominal feature, and 0 for a numeric one. */
  final int[] levels;

  final int mostLevels;
  /** For each feature, the rows by ascending value, and then those that lack it. */
  final int[][] order;
  /** For each feature, each row's place in that order. */
  final int[][] places;
  /** Whether each row has a missing value, and whether it has one past `LARGEST`. */
  final boolean[] hasMissing;

  final boolean[] hasHuge;

  /** By row, the row of the first table that it repeats. Null in that table. */
  private final int[] origins;

  private final int[][] ranks;
  private final IntFunction<String> describe;
  private final String[] texts;

  /** The cells come row by row, and `order` feature by feature. */
  public static Columns of(double[] cells, int[] levels, int[] order, IntFunction<String> describe) {
    int rows = cells.length / levels.length;
    double[][] values = new double[levels.length][rows];
    int[][] orders = new int[levels.length][];
    for (int feature = 0; feature < levels.length; feature++) {
      orders[feature] = Arrays.copyOfRange(order, feature * rows, (feature + 1) * rows);
      for (int row = 0; row < rows; row++) {
        values[feature][row] = cells[row * levels.length + feature];
      }
    }
    return new Columns(values, levels, orders, null, describe);
  }

  private Columns(
      double[][] values, int[] levels, int[][] order, int[] origins, IntFunction<String> describe) {
    this.origins = origins;
    this.values = values;
    this.levels = levels;
    this.order = order;
    this.describe = describe;
    width = levels.length;
    rows = values[0].length;
    mostLevels = Arrays.stream(levels).max().orElse(0);
    texts = new String[rows];
    places = new int[width][rows];
    ranks = new int[width][rows];
    hasMissing = new boolean[rows];
    hasHuge = new boolean[rows];
    for (int feature = 0; feature < width; feature++) {
      double last = Double.NEGATIVE_INFINITY;
      int rank = -1;
      for (int place = 0; place < rows; place++) {
        int row = order[feature][place];
        double value = values[feature][row];
        rank += value > last ? 1 : 0;
        last = value;
        places[feature][row] = place;
        ranks[feature][row] = Double.isNaN(value) ? rank + 1 : rank;
        hasMissing[row] |= Double.isNaN(value);
        hasHuge[row] |= Math.abs(value) > LARGEST;
      }
    }
  }

  /** Returns a table with these rows in turn, where one may stand several times. */
  Columns repeating(int[] chosen) {
    int[] starts = new int[rows + 1];
    for (int row : chosen) {
      starts[row + 1]++;
    }
    for (int row = 0; row < rows; row++) {
      starts[row + 1] += starts[row];
    }
    int[] copies = new int[chosen.length];
    int[] next = starts.clone();
    for (int at = 0; at < chosen.length; at++) {
      copies[next[chosen[at]]++] = at;
    }
    double[][] newValues = new double[width][chosen.length];
    int[][] newOrder = new int[width][chosen.length];
    for (int feature = 0; feature < width; feature++) {
      int place = 0;
      for (int row : order[feature]) {
        for (int at = starts[row]; at < starts[row + 1]; at++) {
          newValues[feature][copies[at]] = values[feature][row];
          newOrder[feature][place++] = copies[at];
        }
      }
    }
    return new Columns(newValues, levels, newOrder, chosen, row -> text(chosen[row]));
  }

  /** Returns whether a node has only the copies of one row, which no feature can divide. */
  boolean repeatsOneRow(Node node) {
    int at = node.from + 1;
    while (at < node.to && areCopies(node.rows[node.from], node.rows[at])) {
      at++;
    }
    return at == node.to;
  }

  boolean areCopies(int row, int other) {
    return origins != null && origins[row] == origins[other];
  }

  /** Returns how many different values are below each row's. A missing one is the largest. */
  int[] ranks(int feature) {
    return ranks[feature];
  }

  /** Returns a row's features as Weka writes them. It does no harm if two threads make that. */
  String text(int row) {
    String text = texts[row];
    if (text == null) {
      text = describe.apply(row);
      texts[row] = text;
    }
    return text;
  }
}
