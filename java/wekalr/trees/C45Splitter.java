package wekalr.trees;

import static wekalr.trees.Tolerance.exceeds;
import static wekalr.trees.Tolerance.isAtLeast;
import static wekalr.trees.Tolerance.isZero;
import static wekalr.trees.Tolerance.reaches;

import java.util.Arrays;
import weka.core.ContingencyTables;
import weka.core.Utils;

/**
 * Finds the split that Weka's J48 takes: the best gain ratio among the features of about average
 * gain or more.
 */
final class C45Splitter {
  /** In an entropy, a smaller weight counts as 0. */
  static final double LEAST_COUNTED = 1e-6;
  /** Values closer than this are not cut between. */
  private static final double LEAST_GAP = 1e-5;

  /** The cut of the split that was found last. */
  int bestCut;

  private final Examples examples;
  private final Columns columns;
  private final Sample sample;
  private final C45Sums sums;
  private final int leastInLeaf;
  private final boolean binary;
  private final boolean[] countsInAverage;
  private final double[] branchWeights;
  private final Shortlist shortlist = new Shortlist();

  // By feature: its best split's gain (NaN if it has none), gain ratio, and place in its list.
  private final double[] gains;
  private final double[] ratios;
  private final int[] places;

  /** The node's weight, with the rows that have no value. */
  private double total;
  // How far the difference of two weights, entropies, gains or ratios may be from Weka's.
  private double weightDrift;
  private double bitsDrift;
  private double gainDrift;
  private double ratioDrift;
  private long margin;

  C45Splitter(Examples examples, Sample sample, C45Sums sums, int leastInLeaf, boolean binary) {
    this.examples = examples;
    this.columns = examples.columns;
    this.sample = sample;
    this.sums = sums;
    this.leastInLeaf = leastInLeaf;
    this.binary = binary;
    gains = new double[columns.width];
    ratios = new double[columns.width];
    places = new int[columns.width];
    branchWeights = new double[columns.mostLevels + 3];
    // A feature with very many levels stays out of the average, unless all are like that.
    countsInAverage = new boolean[columns.width];
    boolean anyCounts = false;
    double instances = examples.areMerged ? Utils.sum(examples.weights) : examples.rows.length;
    for (int feature = 0; feature < columns.width; feature++) {
      countsInAverage[feature] = Utils.sm(columns.levels[feature], 0.3 * instances);
      anyCounts |= countsInAverage[feature];
    }
    if (!anyCounts) {
      Arrays.fill(countsInAverage, true);
    }
  }

  /** Returns the split, or null if the node is to stay a leaf. */
  Split find(Node node) {
    total = node.weight;
    weightDrift = 2 * sample.drift(node);
    if (isZero(node.errorsAsLeaf, weightDrift) || exceeds(2 * leastInLeaf, total, weightDrift)) {
      return null;
    }
    sample.enter(node);
    bitsDrift = weightDrift == 0 ? 0 : driftOfBits();
    gainDrift = 2 * bitsDrift / total;
    ratioDrift = 0;
    margin = sample.margin + sample.asEstimate(Math.min(gainDrift, 100));
    double sum = 0;
    int counted = 0;
    for (int feature = 0; feature < columns.width; feature++) {
      gains[feature] = Double.NaN;
      sample.take(feature);
      if (columns.levels[feature] == 0) {
        rateCuts(feature);
      } else if (binary) {
        rateEachLevel(feature);
      } else {
        rateAllLevels(feature);
      }
      if (!Double.isNaN(gains[feature]) && countsInAverage[feature]) {
        sum += gains[feature];
        counted++;
      }
    }
    int best = -1;
    for (int feature = 0; feature < columns.width && counted > 0; feature++) {
      if (isAtLeast(gains[feature], sum / counted - 1e-3, gainDrift)
          && exceeds(ratios[feature], best < 0 ? 0 : ratios[best], ratioDrift)) {
        best = feature;
      }
    }
    return best < 0 ? null : splitOn(best);
  }

  /** Each branch and the node have a term for each class, whose slope is under 15 + |ln total|. */
  private double driftOfBits() {
    double branches = Math.min(Math.max(2, columns.mostLevels), sample.node.to - sample.node.from);
    double jump = weightDrift < LEAST_COUNTED / 4 ? 0 : 14 * LEAST_COUNTED;
    double perTerm = weightDrift * (15 + Math.abs(Math.log(total))) + jump;
    return (branches + 1) * (sample.classes.size + 1) * perTerm / ContingencyTables.log2;
  }

  private void rateCuts(int feature) {
    double least = 0.1 * sample.knownWeight / examples.classNames.length;
    if (reaches(leastInLeaf, least, weightDrift)) {
      least = leastInLeaf;
    } else if (exceeds(least, 25, weightDrift)) {
      least = 25;
    }
    // Here Weka counts the examples, whatever they weigh.
    double instances = examples.areMerged ? sample.knownWeight : sample.end - sample.from;
    if (exceeds(2 * least, instances, weightDrift)) {
      return;
    }
    int firstCut = sample.firstCutLeaving(least);
    int lastCut = sample.lastCutLeaving(least);
    if (firstCut > lastCut || sample.valueAt(firstCut - 1) == sample.valueAt(lastCut)) {
      return;
    }
    int cuts = sample.countCuts(LEAST_GAP, firstCut, lastCut);
    if (cuts == 0) {
      return;
    }
    double penalty = Utils.log2(cuts) / total;
    sample.estimate(firstCut, lastCut);
    shortlist.start(sample.asEstimate(penalty) - margin, sample.asEstimate(Utils.SMALL) + margin);
    sample.list(feature, LEAST_GAP, firstCut, lastCut, shortlist);
    if (shortlist.size == 0) {
      return;
    }
    if (shortlist.estimates[0] < shortlist.highest) { // then the cuts before it may have a say too
      shortlist.start(0, Long.MAX_VALUE / 4);
      sample.list(feature, LEAST_GAP, firstCut, lastCut, shortlist);
    }
    int best = bestListed();
    double gain = gainAt(best) - penalty;
    if (!reaches(0, gain, gainDrift)) {
      double before = sums.firstWeight();
      double after = sums.weightAfter(best);
      keep(feature, best, gain, ratioOfTwo(gain, before, after, before + after));
    }
  }

  /** Returns the best cut, or -1 if none gains. Each must beat the best before it by 1e-6. */
  private int bestListed() {
    long step = sample.asEstimate(Utils.SMALL);
    int best = -1;
    double bestGain = 0; // NaN until it is needed
    long toBeat = step;
    for (int i = 0; i < shortlist.size; i++) {
      int cut = shortlist.cuts[i];
      long lead = shortlist.estimates[i] - toBeat;
      if (lead < -margin) {
        continue;
      }
      double gain = Double.NaN;
      if (lead <= margin) {
        bestGain = Double.isNaN(bestGain) ? gainAt(best) : bestGain;
        gain = gainAt(cut);
      }
      if (lead > margin || exceeds(gain, bestGain, gainDrift)) {
        best = cut;
        bestGain = gain;
        toBeat = shortlist.estimates[i] + step;
      }
    }
    return best;
  }

  private double gainAt(int cut) {
    return cut < 0 ? 0 : gain(sums.entropyAtCut(cut));
  }

  private void rateAllLevels(int feature) {
    double entropy = sums.entropyByLevel(branchWeights);
    int largeEnough = 0;
    for (int branch = 0; !Double.isNaN(branchWeights[branch]); branch++) {
      largeEnough += reaches(branchWeights[branch], leastInLeaf, weightDrift) ? 1 : 0;
    }
    if (largeEnough > 1) {
      double gain = gain(entropy);
      keep(feature, sample.from, gain, ratio(gain, sample.knownWeight));
    }
  }

  /** Rates each level against the rest. Here the ratio chooses, and not the gain. */
  private void rateEachLevel(int feature) {
    for (int start = sample.from, end; start < sample.end; start = end) {
      end = sample.endOfValue(start);
      double entropy = sums.entropyAgainstRest(start, end);
      double first = sums.firstWeight();
      double rest = sample.knownWeight - first;
      if (!reaches(Math.min(first, rest), leastInLeaf, weightDrift)) {
        continue;
      }
      if (Double.isNaN(gains[feature])) {
        keep(feature, start, 0, 0); // it now counts in the average, even if no level gains
      }
      double gain = gain(entropy);
      double ratio = ratioOfTwo(gain, first, rest, sample.knownWeight);
      if (sample.valueAt(start) == 0 || exceeds(ratio, ratios[feature], ratioDrift)) {
        keep(feature, start, gain, ratio);
      }
    }
  }

  private void keep(int feature, int place, double gain, double ratio) {
    places[feature] = place;
    gains[feature] = gain;
    ratios[feature] = ratio;
  }

  /** Weka turns both entropies into bits, subtracts, and only then divides by the weight. */
  private double gain(double entropy) {
    double bits = sums.prior() / ContingencyTables.log2 - entropy / ContingencyTables.log2;
    bits *= 1 - (total - sample.knownWeight) / total;
    return isZero(bits, bitsDrift) ? 0 : bits / sample.knownWeight;
  }

  private double ratioOfTwo(double gain, double first, double second, double known) {
    branchWeights[0] = first;
    branchWeights[1] = second;
    branchWeights[2] = Double.NaN;
    return ratio(gain, known);
  }

  /** The rows with no value are one more branch. The total's term is added last. */
  private double ratio(double gain, double known) {
    double sum = 0;
    for (int branch = 0; !Double.isNaN(branchWeights[branch]); branch++) {
      sum -= sums.term(branchWeights[branch], weightDrift);
    }
    sum = sum - sums.term(total - known, weightDrift) + sums.term(total, weightDrift);
    double bits = sum / ContingencyTables.log2;
    if (isZero(bits, bitsDrift)) {
      return 0;
    }
    ratioDrift = Math.max(ratioDrift, 4 * bitsDrift / bits); // a ratio is at most 1
    return gain / (bits / total);
  }

  private Split splitOn(int feature) {
    sample.recall(feature);
    int place = places[feature];
    bestCut = place;
    if (columns.levels[feature] > 0) {
      return binary
          ? Split.equalTo(feature, sample.valueAt(place))
          : Split.byLevel(feature, columns.levels[feature]);
    }
    double lower = sample.valueAt(place - 1);
    double middle = (lower + sample.valueAt(place)) / 2;
    // Weka moves the midpoint down to a value of the training set; to `lower`, if it rounded up.
    if (middle == sample.valueAt(place)) {
      return Split.atMost(feature, lower);
    }
    int lowerRow = sample.sorted[place - 1];
    int upperRow = sample.sorted[place];
    return Split.atMost(
        feature, lower, middle, () -> examples.largestUpTo(feature, middle, lowerRow, upperRow));
  }
}
