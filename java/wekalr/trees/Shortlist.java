package wekalr.trees;

import java.util.Arrays;

/** The cuts whose estimates come within some slack of the highest, in the order of their finding. */
final class Shortlist {
  int size;
  int[] features = new int[8];
  int[] cuts = new int[8];
  /** Some may have fallen below the bar since they were listed. */
  long[] estimates = new long[8];

  long highest;
  long slack;

  /** Starts as if an estimate of `floor` had been found. */
  void start(long floor, long slack) {
    size = 0;
    highest = floor;
    this.slack = slack;
  }

  long bar() {
    return highest - slack;
  }

  void add(int feature, int cut, long estimate) {
    size &= (int) (estimate - slack - highest - 1 >> 63); // a clear lead drops all the others
    highest = Sample.higher(highest, estimate);
    if (size == cuts.length) {
      features = Arrays.copyOf(features, 2 * size);
      cuts = Arrays.copyOf(cuts, 2 * size);
      estimates = Arrays.copyOf(estimates, 2 * size);
    }
    features[size] = feature;
    cuts[size] = cut;
    estimates[size++] = estimate;
  }
}
