package wekalr.trees;

/**
 * Sorts rows with no comparison: it marks each row's place in the table's order, and reads the marks
 * back. A second level of marks says which words to read, so that a small node does not pay for the
 * whole table.
 */
final class PlaceSort {
  /** So few rows are quicker to compare. */
  static final int FEW = 8;

  private final int[] few = new int[FEW];
  private final Columns columns;
  private final long[] marks;
  private final long[] markedWords;

  PlaceSort(Columns columns) {
    this.columns = columns;
    marks = new long[(columns.rows >> 6) + 1];
    markedWords = new long[(marks.length >> 6) + 1];
  }

  /** Into the same stretch of another list. */
  void sort(int feature, int[] rows, int from, int to, int[] into) {
    int[] places = columns.places[feature];
    if (to - from <= FEW) {
      sortFew(places, rows, from, to, into);
      return;
    }
    for (int at = from; at < to; at++) {
      int place = places[rows[at]];
      marks[place >> 6] |= 1L << place;
      markedWords[place >> 12] |= 1L << (place >> 6);
    }
    int[] order = columns.order[feature];
    int next = from;
    for (int group = 0; next < to; group++) {
      for (long words = markedWords[group]; words != 0; words &= words - 1) {
        int word = group << 6 | Long.numberOfTrailingZeros(words);
        for (long bits = marks[word]; bits != 0; bits &= bits - 1) {
          into[next++] = order[word << 6 | Long.numberOfTrailingZeros(bits)];
        }
        marks[word] = 0;
      }
      markedWords[group] = 0;
    }
  }

  /** A row's place is the number of rows before it. */
  private void sortFew(int[] places, int[] rows, int from, int to, int[] into) {
    int[] few = this.few;
    for (int i = 0; i < FEW; i++) {
      few[i] = Integer.MAX_VALUE;
    }
    for (int at = from; at < to; at++) {
      few[at - from] = places[rows[at]];
    }
    for (int at = from; at < to; at++) {
      int place = few[at - from];
      int before = 0;
      for (int i = 0; i < FEW; i++) {
        before += (few[i] - place) >>> 31;
      }
      into[from + before] = rows[at];
    }
  }
}
