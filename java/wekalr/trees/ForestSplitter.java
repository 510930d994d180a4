package wekalr.trees;

import java.util.Arrays;
import java.util.Random;

/**
 * Finds the split that Weka's RandomTree takes: the highest gain among randomly drawn features,
 * then the lowest feature, then the first cut.
 *
 * <p>The cuts whose estimates are within the margin of the best one form a shortlist. Exact gains
 * are computed only if that leaves a doubt.
 */
final class ForestSplitter {
  private static final double LEAST_GAIN = 1e-6;

  /** Of the split that was found last. */
  int bestCut;

  private final Columns columns;
  private final Sample sample;
  private final ForestSums sums;
  private final int featuresToTry;
  private final int[] window;
  private Random random;

  private long bestEstimate;
  private long[] shortlist = new long[16]; // a feature, a cut and an estimate for each
  private int listed;

  private double bestGain;
  private int bestFeature;

  ForestSplitter(Sample sample, ForestSums sums, int featuresToTry) {
    this.columns = sample.columns;
    this.sample = sample;
    this.sums = sums;
    this.featuresToTry = featuresToTry;
    this.window = new int[columns.width];
  }

  void startTree(Random random) {
    this.random = random;
    Arrays.setAll(window, feature -> feature);
  }

  /** Null if no split gains enough. */
  Split find(Node node) {
    if (columns.repeatsOneRow(node)) {
      for (int left = window.length; left > 0; left--) {
        draw(left);
      }
      return null;
    }
    sample.enter(node);
    long least = sample.asEstimate(LEAST_GAIN);
    bestEstimate = least;
    listed = 0;
    bestGain = LEAST_GAIN;
    bestFeature = -1;
    for (int left = window.length; left > 0; left--) {
      consider(draw(left));
      if (window.length - left + 1 >= featuresToTry) {
        boolean noDoubt = listed == 3 && bestFeature < 0 && bestEstimate > least + sample.margin;
        if (noDoubt) {
          return splitAt((int) shortlist[0], (int) shortlist[1]);
        }
        settleShortlist();
        if (bestFeature >= 0) {
          return splitAt(bestFeature, bestCut);
        }
      }
    }
    return null;
  }

  /** Constant features use up draws too, and the window stays shuffled for the next node. */
  private int draw(int left) {
    int drawn = random.nextInt(left);
    int feature = window[drawn];
    window[drawn] = window[left - 1];
    window[left - 1] = feature;
    return feature;
  }

  private void consider(int feature) {
    sample.take(feature);
    int from = sample.from;
    int end = sample.end;
    if (end > from && sample.knownWeight < 1e-5) {
      throw new NotCovered(); // Weka shares out the other rows evenly, which our estimates ignore
    }
    if (end == from || sample.valueAt(from) == sample.valueAt(end - 1)) {
      return;
    }
    if (columns.levels[feature] > 0) {
      offer(feature, from);
      return;
    }
    long highest = sample.scan(0, from + 1, end - 1);
    if (highest < bestEstimate - sample.margin) {
      return;
    }
    if (sample instanceof FractionalSample) {
      // Sharing out the rows with no value can only lower a gain, so the estimate is just a bound.
      offer(feature, firstBestCut(highest));
      bestEstimate = sample.asEstimate(bestGain);
      return;
    }
    listed = highest > bestEstimate + sample.margin ? 0 : listed;
    bestEstimate = Math.max(bestEstimate, highest);
    long[] gains = sample.gains;
    long bar = bestEstimate - sample.margin;
    for (int cut = from + 1; cut < end; cut++) {
      if (gains[cut] >= bar) {
        list(feature, cut, gains[cut]);
      }
    }
  }

  private int firstBestCut(long highest) {
    int best = -1;
    double gainOfBest = Double.NaN; // until it has a rival
    for (int cut = sample.from + 1; cut < sample.end; cut++) {
      if (sample.gains[cut] < highest - sample.margin) {
        continue;
      }
      if (best < 0) {
        best = cut;
        continue;
      }
      gainOfBest = Double.isNaN(gainOfBest) ? sums.gainOfCut(best) : gainOfBest;
      double gain = sums.gainOfCut(cut);
      if (gain > gainOfBest) {
        best = cut;
        gainOfBest = gain;
      }
    }
    return best;
  }

  private void list(int feature, int cut, long estimate) {
    if (listed + 3 > shortlist.length) {
      shortlist = Arrays.copyOf(shortlist, 2 * shortlist.length);
    }
    shortlist[listed++] = feature;
    shortlist[listed++] = cut;
    shortlist[listed++] = estimate;
  }

  private void settleShortlist() {
    for (int i = 0; i < listed; i += 3) {
      if (shortlist[i + 2] >= bestEstimate - sample.margin) {
        sample.recall((int) shortlist[i]);
        offer((int) shortlist[i], (int) shortlist[i + 1]);
      }
    }
    listed = 0;
  }

  private void offer(int feature, int cut) {
    double gain = sums.gainOfSplit(feature, cut);
    if (gain > bestGain || (gain == bestGain && feature < bestFeature)) {
      bestGain = gain;
      bestFeature = feature;
      bestCut = cut;
    }
  }

  private Split splitAt(int feature, int cut) {
    sample.recall(feature);
    bestCut = cut;
    if (columns.levels[feature] > 0) {
      return Split.byLevel(feature, columns.levels[feature]);
    }
    double lower = sample.valueAt(cut - 1);
    double upper = sample.valueAt(cut);
    double middle = (lower + upper) / 2;
    // The first branch is strictly below the midpoint, or below `upper` if that rounds down.
    return Split.atMost(feature, Math.nextDown(middle > lower ? middle : upper));
  }
}
