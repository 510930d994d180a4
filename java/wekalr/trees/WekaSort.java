package wekalr.trees;

/**
 * Sorts rows, and leaves those with equal values in the order in which Weka's quicksort leaves them.
 *
 * <p>That is Hoare's partition round the median of three. It exchanges the k-th key from the left
 * that is not below the pivot with the k-th from the right that is not above it, until they meet. So
 * both kinds can be listed first, with no branch on the data.
 */
final class WekaSort {
  private static final long ROW = 0xFFFFFFFFL;

  /** A value's rank, and below it the row. */
  private final long[] keys;

  private final int[] notBelow;
  private final int[] notAbove;

  WekaSort(int size) {
    keys = new long[size];
    notBelow = new int[size];
    notAbove = new int[size];
  }

  void sort(int[] rows, int size, int[] ranks, int[] into) {
    for (int at = 0; at < size; at++) {
      keys[at] = (long) ranks[rows[at]] << 32 | rows[at];
    }
    sort(0, size - 1);
    for (int at = 0; at < size; at++) {
      into[at] = (int) keys[at];
    }
  }

  private void sort(int first, int last) {
    while (last - first > 2) {
      int pivotAt = partition(first, last);
      sort(first, pivotAt - 1);
      first = pivotAt + 1;
    }
    if (last > first) {
      orderThree(first, first + 1, last); // of two, the second stands twice
    }
  }

  private int partition(int first, int last) {
    long[] keys = this.keys;
    int middle = (first + last) >>> 1;
    orderThree(first, middle, last);
    long pivot = keys[middle];
    keys[middle] = keys[last - 1];
    long lowest = pivot & ~ROW;
    long highest = pivot | ROW;
    int high = 0;
    int low = 1;
    notAbove[0] = first;
    for (int at = first + 1; at < last - 1; at++) {
      notBelow[high] = at;
      notAbove[low] = at;
      high += (int) ((lowest - 1 - keys[at]) >>> 63);
      low += (int) ((keys[at] - highest - 1) >>> 63);
    }
    notBelow[high] = last - 1;
    int right = last - 1;
    for (high = 0; notBelow[high] < notAbove[--low]; high++) {
      int left = notBelow[high];
      right = notAbove[low];
      long key = keys[left];
      keys[left] = keys[right];
      keys[right] = key;
    }
    int pivotAt = Math.min(notBelow[high], right);
    keys[last - 1] = keys[pivotAt];
    keys[pivotAt] = pivot;
    return pivotAt;
  }

  private void orderThree(int a, int b, int c) {
    order(a, b);
    order(a, c);
    order(b, c);
  }

  private void order(int a, int b) {
    long exchanged = (keys[a] ^ keys[b]) & ((keys[b] | ROW) - keys[a]) >> 63;
    keys[a] ^= exchanged;
    keys[b] ^= exchanged;
  }
}
