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
  private final boolean isComplete;
  private final int featuresToTry;
  private final int[] window;
  private Random random;
  private ForestView view;

  private final Shortlist shortlist = new Shortlist();
  private double bestGain;
  private int bestFeature;

  ForestSplitter(Examples examples, int featuresToTry) {
    this.columns = examples.columns;
    this.isComplete = examples.areComplete;
    this.featuresToTry = featuresToTry;
    this.window = new int[columns.width];
  }

  void startTree(Random random) {
    this.random = random;
    Arrays.setAll(window, feature -> feature);
  }

  /** Null if no split gains enough. */
  Split find(Node node, ForestView view) {
    if (!view.enter(node)) {
      for (int left = window.length; left > 0; left--) {
        draw(left);
      }
      return null;
    }
    this.view = view;
    long least = view.asEstimate(LEAST_GAIN);
    shortlist.start(least, view.margin());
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

  /** Constant features use up draws too, and the window stays shuffled for the next node. */
  private int draw(int left) {
    int drawn = random.nextInt(left);
    int feature = window[drawn];
    window[drawn] = window[left - 1];
    window[left - 1] = feature;
    return feature;
  }

  private void consider(int feature) {
    if (!view.take(feature)) {
      return;
    }
    if (columns.levels[feature] > 0) {
      offer(feature, 0);
      return;
    }
    view.list(feature, shortlist);
    if (!isComplete && shortlist.size > 0) {
      // Sharing out the rows with no value can only lower a gain, so the estimate is just a bound.
      offer(feature, firstBestCut());
      shortlist.start(view.asEstimate(bestGain), shortlist.slack);
    }
  }

  private int firstBestCut() {
    int best = shortlist.cuts[0];
    double gainOfBest = shortlist.size > 1 ? view.gainOfCut(best) : 0;
    for (int i = 1; i < shortlist.size; i++) {
      double gain = view.gainOfCut(shortlist.cuts[i]);
      if (gain > gainOfBest) {
        best = shortlist.cuts[i];
        gainOfBest = gain;
      }
    }
    return best;
  }

  private void settleShortlist() {
    for (int i = 0; i < shortlist.size; i++) {
      view.recall(shortlist.features[i]);
      offer(shortlist.features[i], shortlist.cuts[i]);
    }
    shortlist.start(shortlist.highest, shortlist.slack);
  }

  private void offer(int feature, int cut) {
    double gain = view.gainOfSplit(feature, cut);
    if (gain > bestGain || (gain == bestGain && feature < bestFeature)) {
      bestGain = gain;
      bestFeature = feature;
      bestCut = cut;
    }
  }

  private Split splitAt(int feature, int cut) {
    view.recall(feature);
    bestCut = cut;
    if (columns.levels[feature] > 0) {
      return Split.byLevel(feature, columns.levels[feature]);
    }
    double lower = view.valueBefore(cut);
    double upper = view.valueAfter(cut);
    double middle = (lower + upper) / 2;
    // The first branch is strictly below the midpoint, or below `upper` if that rounds down.
    return Split.atMost(feature, Math.nextDown(middle > lower ? middle : upper));
  }
}
