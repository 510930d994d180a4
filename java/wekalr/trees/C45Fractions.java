package wekalr.trees;

import static wekalr.trees.C45Splitter.LEAST_COUNTED;
import static wekalr.trees.Tolerance.exceeds;
import static wekalr.trees.Tolerance.isZero;
import static wekalr.trees.Tolerance.reaches;

import weka.core.ContingencyTables;
import weka.core.Utils;

/** J48's sums of fractional weights. */
final class C45Fractions implements C45Sums {
  /** The most that a share may be off by. A probability is then well within 1e-6 of Weka's. */
  private static final double MOST_ROUNDING = 1e-9;

  private final FractionalSample sample;
  private final Tally classes;
  // By class.
  private final double[] first;
  private final double[] second;
  private double firstWeight;
  /** Whether to sum each branch by class. Only the text of a kept tree needs that. */
  private final boolean keepsSent;

  private double[][] sent;

  C45Fractions(FractionalSample sample, boolean keepsSent) {
    this.keepsSent = keepsSent;
    this.sample = sample;
    classes = sample.classes;
    first = new double[classes.weights.length];
    second = first.clone();
  }

  @Override
  public Node startTree(Examples examples) {
    return leafOf(sample.root(examples, examples.weights.clone()));
  }

  @Override
  public Node leafOf(Node node) {
    Node leaf = new Node(node.rows, 0, node.to);
    leaf.weights = node.weights;
    leaf.roundings = node.roundings;
    sample.enter(node);
    describeLeaf(leaf);
    return leaf;
  }

  private void describeLeaf(Node node) {
    sample.clear(first);
    double total = 0;
    for (int at = 0; at < node.to; at++) {
      first[sample.examples.classOf[node.rows[at]]] += node.weights[at];
      total += node.weights[at];
    }
    describe(node, first, total);
    node.isEmpty = isZero(total, sample.drift(node));
  }

  /** The heaviest class is the last to beat those before it by 1e-6, or else class 0. */
  private void describe(Node node, double[] byClass, double total) {
    node.weight = total;
    double heaviest = 0;
    for (int i = 0; i < classes.size; i++) {
      double weight = byClass[classes.present[i]];
      heaviest = weight > 0 && exceeds(weight, heaviest, 2 * sample.drift(node)) ? weight : heaviest;
    }
    node.classWeights = sample.pairs(byClass);
    node.errorsAsLeaf = total - (heaviest == 0 && classes.weights[0] > 0 ? byClass[0] : heaviest);
  }

  @Override
  public double prior() {
    return term(sample.knownWeight) - addTerms(0, sample.known);
  }

  /** The term jumps at the least counted weight. With a large drift, the splitter allows for that. */
  @Override
  public double term(double weight, double drift) {
    Tolerance.checkApart(weight, LEAST_COUNTED, drift < LEAST_COUNTED / 4 ? drift : 0);
    return weight < LEAST_COUNTED ? 0 : ContingencyTables.lnFunc(weight);
  }

  private double term(double weight) {
    return term(weight, sample.drift(sample.node));
  }

  private double addTerms(double sum, double[] byClass) {
    for (int i = 0; i < classes.size; i++) {
      sum += term(byClass[classes.present[i]]);
    }
    return sum;
  }

  private double entropyOfTwo(double[] before, double[] after, double weightAfter) {
    return -(addTerms(addTerms(0, before) - term(firstWeight), after) - term(weightAfter));
  }

  @Override
  public double entropyAtCut(int cut) {
    sample.moveTo(cut);
    firstWeight = sample.weightBefore;
    return entropyOfTwo(sample.before, sample.after, sample.weightAfter);
  }

  @Override
  public double entropyAgainstRest(int start, int end) {
    firstWeight = sample.sum(start, end, first);
    for (int i = 0; i < classes.size; i++) {
      int classIndex = classes.present[i];
      second[classIndex] = sample.known[classIndex] - first[classIndex];
    }
    return entropyOfTwo(first, second, sample.knownWeight - firstWeight);
  }

  @Override
  public double entropyByLevel(double[] branchWeights) {
    double sum = 0;
    int branch = 0;
    for (int start = 0, end; start < sample.end; start = end) {
      end = sample.endOfValue(start);
      branchWeights[branch] = sample.sum(start, end, first);
      sum = addTerms(sum, first) - term(branchWeights[branch++]);
    }
    branchWeights[branch] = Double.NaN;
    return -sum;
  }

  @Override
  public double firstWeight() {
    return firstWeight;
  }

  @Override
  public double weightAfter(int cut) {
    double sum = 0;
    for (int at = cut; at < sample.end; at++) {
      sum += sample.weightOf[sample.sorted[at]];
    }
    return sum;
  }

  /** The node keeps the sums by which its split was rated. */
  @Override
  public void divide(Node node, int cut) {
    double[] branches = sumBranches(node, sample.orderAt(node.split.feature));
    double total = sample.knownWeight;
    if (sample.columns.levels[node.split.feature] == 0) {
      total = branches[0] + branches[1];
    } else if (node.split.isEqualTo()) {
      branches[1] = total - branches[0];
      for (int i = 0; keepsSent && i < classes.size; i++) {
        int classIndex = classes.present[i];
        sent[1][classIndex] = sample.known[classIndex] - sent[0][classIndex];
      }
    }
    divide(node, branches, total);
  }

  @Override
  public void divideAgain(Node node) {
    sample.enter(node);
    double[] branches = sumBranches(node, sample.current);
    divide(node, branches, sample.knownWeight);
  }

  private double[] sumBranches(Node node, int[] rows) {
    sample.values = sample.columns.values[node.split.feature];
    sample.sumKnown(rows);
    double[] branches = new double[node.split.branches];
    sent = keepsSent ? new double[branches.length][first.length] : null;
    for (int at = 0; at < node.to; at++) {
      double value = sample.values[rows[at]];
      if (!Double.isNaN(value)) {
        send(rows[at], sample.weightOf[rows[at]], node.split.branchOf(value), branches);
      }
    }
    return branches;
  }

  private void send(int row, double weight, int branch, double[] branches) {
    branches[branch] += weight;
    if (keepsSent) {
      sent[branch][sample.examples.classOf[row]] += weight;
    }
  }

  /** A share is a quotient of two sums, each as far from Weka's as its terms are on average. */
  private double roundingOfShares(Node node, double[] branches, double total) {
    double[] drifts = new double[branches.length];
    for (int at = 0; at < node.to; at++) {
      int row = sample.current[at];
      double value = sample.values[row];
      if (!Double.isNaN(value)) {
        drifts[node.split.branchOf(value)] += sample.weightOf[row] * sample.roundingOf[row];
      }
    }
    double ofSums = 2 * Sample.roundingOfSums(node.to);
    double rounding = ofSums;
    for (int branch = 0; branch < branches.length; branch++) {
      if (branches[branch] > 0) {
        double summed = node.split.isEqualTo() ? total : branches[branch]; // the rest is a difference
        rounding = Math.max(rounding, (2 * drifts[branch] + ofSums * summed) / branches[branch]);
      }
    }
    if (rounding > MOST_ROUNDING) {
      throw new Tolerance.InDoubt();
    }
    return rounding;
  }

  /** The rows with no value are shared out by the branches' weights, and then dealt by the result. */
  private void divide(Node node, double[] branches, double total) {
    double[] shares = new double[branches.length];
    boolean noneKnown = isZero(total, total > 0 ? sample.drift(node) : 0);
    double rounding = sample.isInWekasOrder() ? 0 : roundingOfShares(node, branches, total);
    for (int branch = 0; branch < shares.length; branch++) {
      shares[branch] = noneKnown ? 1.0 / shares.length : branches[branch] / total;
    }
    for (int at = 0; at < node.to; at++) {
      int row = sample.current[at];
      if (Double.isNaN(sample.values[row])) {
        sample.known[sample.examples.classOf[row]] += sample.weightOf[row];
        total += sample.weightOf[row];
        for (int branch = 0; branch < shares.length; branch++) {
          send(row, shares[branch] * sample.weightOf[row], branch, branches);
        }
      }
    }
    describe(node, sample.known, total);
    double largest = 0;
    for (int branch = 0; branch < shares.length; branch++) {
      shares[branch] = branches[branch] / total;
      if (reaches(branches[branch], largest, 2 * sample.drift(node))) {
        largest = branches[branch];
        node.largestBranch = branch;
      }
    }
    sample.deal(shares, Utils.SMALL, rounding);
    for (int branch = 0; branch < shares.length; branch++) {
      describeLeaf(node.children[branch]);
      if (keepsSent) {
        node.children[branch].sent = sample.pairs(sent[branch]);
        node.children[branch].sentWeight = branches[branch];
      }
      if (node.children[branch].isEmpty && branches[branch] > Utils.SMALL * (1 - MOST_ROUNDING)) {
        throw new NotCovered(); // Weka would answer from sums that we do not keep
      }
    }
  }
}
