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

  /** The cut of the split that was found last. */
  int bestCut;

  private final Columns columns;
  private final Sample sample;
  private final ForestSums sums;
  private final boolean isComplete;
  private final int featuresToTry;
  /** The features, shuffled by the draws so far. */
  private final int[] window;
  private Random random;

  private final Shortlist shortlist = new Shortlist();
  private double bestGain;
  private int bestFeature;

  ForestSplitter(Examples examples, Sample sample, ForestSums sums, int featuresToTry) {
    this.sample = sample;
    this.sums = sums;
    this.columns = examples.columns;
    this.isComplete = examples.areComplete;
    this.featuresToTry = featuresToTry;
    this.window = new int[columns.width];
  }

  void startTree(Random random) {
    this.random = random;
    Arrays.setAll(window, feature -> feature);
  }

  /** Returns the split, or null if none gains enough. */
  Split find(Node node) {
    if (columns.repeatsOneRow(node)) { // no feature can divide it, but Weka draws them all
      for (int left = window.length; left > 0; left--) {
        draw(left);
      }
      return null;
    }
    sample.enter(node);
    long least = sample.asEstimate(LEAST_GAIN);
    shortlist.start(least, sample.margin);
    bestGain = LEAST_GAIN;
    bestFeature = -1;
    for (int left = window.length; left > 0; left--) {
      consider(draw(left));
      if (window.length - left + 1 >= featuresToTry) {
        if (shortlist.size == 1 && bestFeature < 0 && shortlist.bar() > least) {
          return splitAt(shortlist.features[0], shortlist.cuts[0]);
        }
        settleShortlist();
        if (bestFeature >= 0) {
          return splitAt(bestFeature, bestCut);
        }
      }
    }
    return null;
  }

  /** Draws one of the features that are left. Constant ones use up draws too. */
  private int draw(int left) {
    int drawn = random.nextInt(left);
    int feature = window[drawn];
    window[drawn] = window[left - 1];
    window[left - 1] = feature;
    return feature;
  }

  private void consider(int feature) {
    sample.take(feature);
    if (!takenFeatureVaries()) {
      return;
    }
    if (columns.levels[feature] > 0) {
      offer(feature, 0);
      return;
    }
    sample.estimate(sample.from + 1, sample.end - 1);
    sample.list(feature, 0, sample.from + 1, sample.end - 1, shortlist);
    if (!isComplete && shortlist.size > 0) {
      // Sharing out the rows with no value can only lower a gain, so the estimate is just a bound.
      offer(feature, firstBestCut());
      shortlist.start(sample.asEstimate(bestGain), shortlist.slack);
    }
  }

  private boolean takenFeatureVaries() {
    if (sample.end == sample.from) {
      return false;
    }
    double rounding = Sample.roundingOfSums(sample.node.to - sample.from) * sample.node.weight;
    if (sample.knownWeight < 1e-5 + rounding) {
      throw new NotCovered(); // Weka shares out the other rows evenly, which the estimates ignore
    }
    return sample.valueAt(sample.from) < sample.valueAt(sample.end - 1);
  }

  private int firstBestCut() {
    int best = shortlist.cuts[0];
    double gainOfBest = shortlist.size > 1 ? sums.gainOfCut(best) : 0;
    for (int i = 1; i < shortlist.size; i++) {
      double gain = sums.gainOfCut(shortlist.cuts[i]);
      if (gain > gainOfBest) {
        best = shortlist.cuts[i];
        gainOfBest = gain;
      }
    }
    return best;
  }

  private void settleShortlist() {
    for (int i = 0; i < shortlist.size; i++) {
      sample.recall(shortlist.features[i]);
      offer(shortlist.features[i], shortlist.cuts[i]);
    }
    shortlist.start(shortlist.highest, shortlist.slack);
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
