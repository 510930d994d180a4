package wekalr.trees;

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
  /** For each feature, the rows by ascending value. */
  final int[][] order;
  /** For each feature, each row's place in that order. */
  final int[][] places;
  /** Whether a row can be trained on: none of its values is missing or huge. */
  final boolean[] trainable;

  private final IntFunction<String> describe;
  private final String[] texts;

  /** The cells come row by row, and `order` feature by feature. */
  public Columns(double[] cells, int[] levels, int[] order, IntFunction<String> describe) {
    this.width = levels.length;
    this.rows = cells.length / width;
    this.levels = levels;
    this.describe = describe;
    this.texts = new String[rows];
    this.values = new double[width][rows];
    this.order = new int[width][rows];
    this.places = new int[width][rows];
    this.trainable = new boolean[rows];
    for (int row = 0; row < rows; row++) {
      trainable[row] = true;
      for (int feature = 0; feature < width; feature++) {
        double value = cells[row * width + feature];
        values[feature][row] = value;
        trainable[row] &= Math.abs(value) <= LARGEST;
      }
    }
    for (int feature = 0; feature < width; feature++) {
      System.arraycopy(order, feature * rows, this.order[feature], 0, rows);
      for (int place = 0; place < rows; place++) {
        places[feature][this.order[feature][place]] = place;
      }
    }
  }

  /** A row's features as Weka writes them. Two threads may both make it, which does no harm. */
  String text(int row) {
    String text = texts[row];
    if (text == null) {
      text = describe.apply(row);
      texts[row] = text;
    }
    return text;
  }
}
