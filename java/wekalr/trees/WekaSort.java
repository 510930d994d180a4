package wekalr.trees;

import java.util.Arrays;

/**
 * Sorts rows, and leaves those with equal values in the order in which Weka's quicksort leaves them.
 *
 * <p>That is Hoare's partition round the median of three. It exchanges the k-th key from the left
 * that is not below the pivot with the k-th from the right that is not above it, until they meet. So
 * both kinds can first be marked in the bits of a word, with no branch on the data.
 */
final class WekaSort {
  private static final long ROW = 0xFFFFFFFFL;
  /** The marks of a shorter stretch fit in one word. */
  private static final int LONG = 60;

  private static final int NONE = -1;

  /** A value's rank, and below it the row. */
  private final long[] keys;
  /**
   * By length, up to `LONG`: where an unsorted stretch starts. They are taken in order of length, so
   * that the processor can foresee where its loops end.
   */
  private final int[] waiting = new int[LONG + 1];
  /** By a stretch's start: that of the next one of its length, and its own last place. */
  private final int[] nextOf;

  private final int[] lastOf;

  WekaSort(int size) {
    keys = new long[size];
    nextOf = new int[size];
    lastOf = new int[size];
    Arrays.fill(waiting, NONE);
  }

  void sort(int[] rows, int size, int[] ranks, int[] into) {
    for (int at = 0; at < size; at++) {
      keys[at] = (long) ranks[rows[at]] << 32 | rows[at];
    }
    sort(size);
    for (int at = 0; at < size; at++) {
      into[at] = (int) keys[at];
    }
  }

  private void sort(int size) {
    postpone(0, size - 1);
    for (int length = Math.min(size, LONG); length > 3; length--) {
      for (int first = waiting[length]; first != NONE; first = waiting[length]) {
        waiting[length] = nextOf[first];
        int last = lastOf[first];
        int pivotAt = partition(first, last, length < LONG);
        postpone(first, pivotAt - 1);
        postpone(pivotAt + 1, last);
      }
    }
    for (int length = 3; length > 1; length--) {
      for (int first = waiting[length]; first != NONE; first = nextOf[first]) {
        orderThree(first, first + 1, first + length - 1); // of two, the second stands twice
      }
      waiting[length] = NONE;
    }
  }

  private void postpone(int first, int last) {
    int length = Math.min(last - first + 1, LONG);
    nextOf[first] = waiting[length];
    lastOf[first] = last;
    waiting[length] = first;
  }

  private int partition(int first, int last, boolean isShort) {
    int middle = (first + last) >>> 1;
    long pivot = orderThree(first, middle, last);
    keys[middle] = keys[last - 1];
    long below = (pivot & ~ROW) - 1;
    long above = (pivot | ROW) + 1;
    int pivotAt =
        isShort
            ? exchangeInOneWord(first, last - 1, below, above)
            : exchangeWordByWord(first, last - 1, below, above);
    keys[last - 1] = keys[pivotAt];
    keys[pivotAt] = pivot;
    return pivotAt;
  }

  /** Partitions the keys between two places, and returns where the two sides meet. */
  private int exchangeInOneWord(int start, int end, long below, long above) {
    long[] keys = this.keys;
    long notBelow = 1;
    long notAbove = 0;
    for (int at = end - 1; notBelow < 1L << end - start - 1; at--) {
      notBelow = 2 * notBelow + (below - keys[at] >>> 63);
      notAbove = 2 * notAbove + (keys[at] - above >>> 63);
    }
    while (true) {
      int left = start + 1 + Long.numberOfTrailingZeros(notBelow);
      int right = start + Long.SIZE - Long.numberOfLeadingZeros(notAbove);
      if (right <= left) {
        return Math.min(left, end);
      }
      exchange(left, right);
      end = right;
      notBelow &= notBelow - 1;
      notAbove ^= 1L << right - start - 1;
    }
  }

  /** Partitions a longer stretch, in which each side marks only as far as it gets. */
  private int exchangeWordByWord(int start, int end, long below, long above) {
    long[] keys = this.keys;
    long notBelow = 0;
    long notAbove = 0;
    // The places of those words' lowest bits, and the first that each side has not marked.
    int leftBase = end;
    int rightBase = start;
    int leftNext = start + 1;
    int rightNext = end - 1;
    while (true) {
      while (notBelow == 0 && leftNext < end) {
        leftBase = leftNext;
        leftNext = Math.min(leftBase + Long.SIZE, end);
        for (int at = leftNext - 1; at >= leftBase; at--) {
          notBelow = 2 * notBelow + (below - keys[at] >>> 63);
        }
      }
      int left = leftBase + Long.numberOfTrailingZeros(notBelow);
      while (notAbove == 0 && rightNext > left) {
        rightBase = rightNext;
        rightNext = Math.max(rightBase - Long.SIZE, left);
        for (int at = rightNext + 1; at <= rightBase; at++) {
          notAbove = 2 * notAbove + (keys[at] - above >>> 63);
        }
      }
      int right = rightBase - Long.numberOfTrailingZeros(notAbove);
      if (right <= left) {
        return Math.min(left, end);
      }
      exchange(left, right);
      end = right;
      notBelow &= notBelow - 1;
      notAbove &= notAbove - 1;
    }
  }

  private void exchange(int left, int right) {
    long key = keys[left];
    keys[left] = keys[right];
    keys[right] = key;
  }

  /** Puts three keys in order, and returns their median. */
  private long orderThree(int first, int middle, int last) {
    long a = keys[first];
    long b = keys[middle];
    long c = keys[last];
    long flips = toOrder(a, b);
    a ^= flips;
    b ^= flips;
    flips = toOrder(a, c);
    keys[first] = a ^ flips;
    c ^= flips;
    flips = toOrder(b, c);
    keys[middle] = b ^ flips;
    keys[last] = c ^ flips;
    return b ^ flips;
  }

  /** Returns the bits that exchange two keys if the first has the higher rank, and else none. */
  private static long toOrder(long a, long b) {
    return (a ^ b) & ((b | ROW) - a) >> 63;
  }
}
