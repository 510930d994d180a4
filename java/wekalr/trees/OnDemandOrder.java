package wekalr.trees;

/**
 * Sorts a node's rows only by the features that it tries, which is best where those are few.
 *
 * <p>It marks each row's place in the table's order, and reads the marks back. A second level of
 * marks says which words to read, so that a small node does not pay for the whole table.
 */
final class OnDemandOrder extends RowOrder {
  private final long[] marks;
  private final long[] markedWords;

  OnDemandOrder(Examples all) {
    super(all);
    marks = new long[(all.columns.rows >> 6) + 1];
    markedWords = new long[(marks.length >> 6) + 1];
  }

  @Override
  void sort(int feature, int from, int to) {
    int[] places = columns.places[feature];
    for (int at = from; at < to; at++) {
      int place = places[rows[at]];
      marks[place >> 6] |= 1L << place;
      markedWords[place >> 12] |= 1L << (place >> 6);
    }
    int[] order = columns.order[feature];
    int[] list = lists[feature];
    int next = from;
    for (int group = 0; next < to; group++) {
      for (long words = markedWords[group]; words != 0; words &= words - 1) {
        int word = group << 6 | Long.numberOfTrailingZeros(words);
        for (long bits = marks[word]; bits != 0; bits &= bits - 1) {
          list[next++] = order[word << 6 | Long.numberOfTrailingZeros(bits)];
        }
        marks[word] = 0;
      }
      markedWords[group] = 0;
    }
  }
}
