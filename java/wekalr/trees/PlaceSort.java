package wekalr.trees;

import java.util.Arrays;

/**
 * Sorts rows with no comparison. It marks each row's place in some order of more rows, and counts the
 * marks before it.
 */
final class PlaceSort {
  /** With more words of marks than this for each row, it is quicker to compare. */
  private static final int MOST_WORDS_PER_ROW = 16;

  private final int[] taken;
  private final long[] keys;
  private final long[] marks;
  /** By word: where the row of the last mark before it goes. */
  private final int[] ends;

  PlaceSort(int mostPlaces) {
    taken = new int[mostPlaces];
    marks = new long[Integer.highestOneBit(mostPlaces) / 32 + 1];
    ends = new int[marks.length];
    keys = new long[marks.length];
  }

  /** Sorts into the same stretch of another list, and returns how many words the places span. */
  int sort(int[] places, int[] rows, int from, int to, int[] into) {
    int[] taken = this.taken;
    int bound = 0;
    long oneWord = 0;
    for (int at = from; at < to; at++) {
      int place = places[rows[at]];
      taken[at] = place;
      bound |= place;
      oneWord |= 1L << place;
    }
    int words = (bound >> 6) + 1;
    if (words == 1) {
      for (int at = from; at < to; at++) {
        into[from - 1 + Long.bitCount(oneWord << ~taken[at])] = rows[at];
      }
    } else if (words / MOST_WORDS_PER_ROW < to - from) {
      mark(from, to, words);
      deal(rows, from, to, into);
      Arrays.fill(marks, 0, words, 0);
    } else {
      compare(rows, from, to, into);
    }
    return words;
  }

  private void mark(int from, int to, int words) {
    int[] taken = this.taken;
    long[] marks = this.marks;
    for (int at = from; at < to; at++) {
      marks[taken[at] >> 6] |= 1L << taken[at];
    }
    for (int word = 0, end = from - 1; word < words; word++) {
      ends[word] = end;
      end += Long.bitCount(marks[word]);
    }
  }

  private void deal(int[] rows, int from, int to, int[] into) {
    int[] taken = this.taken;
    long[] marks = this.marks;
    int[] ends = this.ends;
    for (int at = from; at < to; at++) {
      int place = taken[at];
      into[ends[place >> 6] + Long.bitCount(marks[place >> 6] << ~place)] = rows[at];
    }
  }

  private void compare(int[] rows, int from, int to, int[] into) {
    for (int at = from; at < to; at++) {
      keys[at - from] = (long) taken[at] << 32 | rows[at];
    }
    Arrays.sort(keys, 0, to - from);
    for (int at = from; at < to; at++) {
      into[at] = (int) keys[at - from];
    }
  }
}
