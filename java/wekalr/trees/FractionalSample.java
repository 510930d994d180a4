package wekalr.trees;

import static wekalr.trees.Tolerance.reaches;

import java.util.Arrays;
import weka.core.ContingencyTables;
import weka.core.Utils;

/**
 * Examples with any weights and with missing values, which cut weights into fractions.
 *
 * <p>A sum of fractions depends on the order of its terms. Weka sorts a node's rows in place by one
 * feature after another. To equal its sums to the bit, all those sorts are repeated, which takes half
 * the time. In any other order, the sums are within `drift`.
 */
final class FractionalSample extends Sample {
  /** How closely the sums follow Weka's. */
  enum Sums {
    IN_ANY_ORDER,
    /** A feature's are Weka's once it has been estimated, which spares a pass over the rows. */
    ONCE_ESTIMATED,
    ALWAYS
  }

  private static final double UNITS_PER_BIT = 0x1p40;

  /** The weight of each row in the entered node. */
  final double[] weightOf;

  final double[] roundingOf;
  /** The node's rows, as Weka has them now. */
  int[] current;
  /** By class, of the rows that have a value. */
  final double[] known;
  /** By class, on the two sides of the cut that it was moved to. */
  final double[] before;

  final double[] after;
  double weightBefore;
  double weightAfter;

  private final double leastCounted;
  private final Sums sums;
  /** Only one of the two sorts is used, and the other is null. */
  private final WekaSort wekaSort;

  private final PlaceSort placeSort;
  private final int[] entered;
  /** By feature: the sorted rows, and the rows as Weka had them when it summed over that feature. */
  private final int[][] lists;

  private final int[][] summed;
  private final double[] terms; // by class
  /** By class, of the entered node, unless the sums are always Weka's. */
  private final double[] totals;

  private double total;
  private double worstRounding;
  private int size;
  private int cut;

  /** The scheme takes a weight under `leastCounted` for 0 in an entropy. */
  FractionalSample(Examples all, double leastCounted, Sums sums) {
    super(all);
    this.leastCounted = leastCounted;
    this.sums = sums;
    weightOf = new double[columns.rows];
    roundingOf = new double[columns.rows];
    known = new double[all.classNames.length];
    before = known.clone();
    after = known.clone();
    terms = known.clone();
    totals = known.clone();
    wekaSort = sums == Sums.IN_ANY_ORDER ? null : new WekaSort(all.rows.length);
    placeSort = wekaSort == null ? new PlaceSort(columns.rows) : null;
    entered = new int[all.rows.length];
    lists = new int[columns.width][all.rows.length];
    summed = new int[columns.width][];
  }

  Node root(Examples examples, double[] weights) {
    this.examples = examples;
    Node root = new Node(examples.rows.clone(), 0, examples.rows.length);
    root.weights = weights;
    root.roundings = wekaSort == null ? new double[weights.length] : null;
    return root;
  }

  @Override
  void enter(Node node) {
    this.node = node;
    size = node.to;
    current = entered;
    for (int at = 0; at < size; at++) {
      current[at] = node.rows[at];
      weightOf[current[at]] = node.weights[at];
    }
    for (int at = 0; at < size && wekaSort == null; at++) {
      roundingOf[current[at]] = node.roundings[at];
    }
    classes.clear();
    classes.add(examples, current, 0, size);
    classes.sort();
    if (sums != Sums.ALWAYS) {
      sorted = current;
      total = sum(0, size, totals);
    }
    // Each of two gains has four sums of terms, which are approximate and drift. Below 1e-6, a term
    // is at most 14 times its weight.
    double nats = node.weight * (8 * Tangents.ERROR + size * 1e-13);
    nats += 2 * (3 * classes.size + 3) * 14 * leastCounted;
    margin = asEstimate(Math.min(nats / node.weight * marginFactor, 100) / ContingencyTables.log2);
  }

  boolean isInWekasOrder() {
    return wekaSort != null;
  }

  @Override
  double drift(Node node) {
    return wekaSort != null ? 0 : (roundingOfSums(node.to) + worstRounding) * node.weight;
  }

  @Override
  void take(int feature) {
    if (wekaSort == null) {
      placeSort.sort(columns.places[feature], current, 0, size, lists[feature]);
    } else if (columns.levels[feature] == 0) {
      wekaSort.sort(current, size, columns.ranks(feature), lists[feature]);
      current = lists[feature];
    } else {
      groupByLevel(feature);
    }
    summed[feature] = current;
    recall(feature);
  }

  /** Weka does not sort by a nominal feature, so each level's rows keep their order. */
  private void groupByLevel(int feature) {
    int[] ranks = columns.ranks(feature);
    int[] next = new int[columns.levels[feature] + 2];
    for (int at = 0; at < size; at++) {
      next[ranks[current[at]] + 1]++;
    }
    for (int rank = 1; rank < next.length; rank++) {
      next[rank] += next[rank - 1];
    }
    for (int at = 0; at < size; at++) {
      lists[feature][next[ranks[current[at]]]++] = current[at];
    }
  }

  @Override
  void recall(int feature) {
    values = columns.values[feature];
    sorted = lists[feature];
    for (end = size; end > 0 && Double.isNaN(valueAt(end - 1)); ) {
      end--;
    }
    if (sums == Sums.ALWAYS) {
      sumKnown(summed[feature]);
      return;
    }
    knownWeight = total - sum(end, size, known);
    for (int i = 0; i < classes.size; i++) {
      known[classes.present[i]] = totals[classes.present[i]] - known[classes.present[i]];
    }
    cut = Integer.MAX_VALUE;
  }

  /** Returns the rows as Weka had them when it took a feature. */
  int[] orderAt(int feature) {
    return summed[feature];
  }

  /** Sets `known` and `knownWeight` from the node's rows in some order. */
  void sumKnown(int[] rows) {
    clear(known);
    double sum = 0;
    for (int at = 0; at < size; at++) {
      int row = rows[at];
      if (!Double.isNaN(values[row])) {
        known[examples.classOf[row]] += weightOf[row];
        sum += weightOf[row];
      }
    }
    knownWeight = sum;
    cut = Integer.MAX_VALUE;
  }

  void clear(double[] byClass) {
    for (int i = 0; i < classes.size; i++) {
      byClass[classes.present[i]] = 0;
    }
  }

  /** Weka adds each row to the first side, and subtracts it from the second. */
  void moveTo(int newCut) {
    if (newCut < cut) {
      for (int i = 0; i < classes.size; i++) {
        before[classes.present[i]] = 0;
        after[classes.present[i]] = known[classes.present[i]];
      }
      cut = 0;
      weightBefore = 0;
      weightAfter = knownWeight;
    }
    double first = weightBefore;
    double second = weightAfter;
    for (int at = cut; at < newCut; at++) {
      int classIndex = examples.classOf[sorted[at]];
      double weight = weightOf[sorted[at]];
      before[classIndex] += weight;
      after[classIndex] -= weight;
      first += weight;
      second -= weight;
    }
    cut = newCut;
    weightBefore = first;
    weightAfter = second;
  }

  /** Sums a stretch of the sorted rows by class, and returns its weight. */
  double sum(int start, int stop, double[] byClass) {
    clear(byClass);
    double sum = 0;
    for (int at = start; at < stop; at++) {
      byClass[examples.classOf[sorted[at]]] += weightOf[sorted[at]];
      sum += weightOf[sorted[at]];
    }
    return sum;
  }

  @Override
  int firstCutLeaving(double least) {
    int place = 0;
    for (double weight = 0; place < end && !reaches(weight, least, drift(node)); ) {
      weight += weightOf[sorted[place++]];
    }
    return place;
  }

  @Override
  int lastCutLeaving(double least) {
    if (wekaSort == null) {
      int place = end;
      for (double weight = 0; place > 0 && !reaches(weight, least, drift(node)); ) {
        weight += weightOf[sorted[--place]];
      }
      return place;
    }
    int place = 0;
    for (double weight = knownWeight; place < end && Utils.grOrEq(weight, least); ) {
      weight -= weightOf[sorted[place++]];
    }
    return place - 1;
  }

  @Override
  void estimate(int firstCut, int lastCut) {
    moveTo(firstCut - 1);
    cut = Integer.MAX_VALUE;
    double whole = knownWeight;
    double sum = Tangents.term(whole);
    for (int i = 0; i < classes.size; i++) {
      int classIndex = classes.present[i];
      terms[classIndex] = Tangents.term(before[classIndex]) + Tangents.term(after[classIndex]);
      sum += terms[classIndex] - Tangents.term(known[classIndex]);
    }
    int[] classOf = examples.classOf;
    double scale = UNITS_PER_BIT / (ContingencyTables.log2 * node.weight);
    double moved = weightBefore;
    for (int at = firstCut; at < lastCut + 1; at++) {
      int row = sorted[at - 1];
      int classIndex = classOf[row];
      double first = before[classIndex] + weightOf[row];
      double both = Tangents.term(first) + Tangents.term(known[classIndex] - first);
      sum += both - terms[classIndex];
      before[classIndex] = first;
      terms[classIndex] = both;
      moved += weightOf[row];
      gains[at] = (long) ((sum - Tangents.term(moved) - Tangents.term(whole - moved)) * scale);
    }
    if (sums == Sums.ONCE_ESTIMATED) {
      finishKnown(lastCut, moved);
    }
  }

  /** Completes `known` from the sums before a place, which were added in Weka's order. */
  private void finishKnown(int place, double moved) {
    knownWeight = moved;
    for (int i = 0; i < classes.size; i++) {
      known[classes.present[i]] = before[classes.present[i]];
    }
    for (int at = place; at < end; at++) {
      known[examples.classOf[sorted[at]]] += weightOf[sorted[at]];
      knownWeight += weightOf[sorted[at]];
    }
  }

  @Override
  long asEstimate(double bits) {
    return (long) (bits * UNITS_PER_BIT);
  }

  /**
   * Deals the entered node's rows to new children. A row with no value goes in part to each branch
   * whose share exceeds `leastShare`. The shares may differ from Weka's by `rounding` of themselves.
   */
  void deal(double[] shares, double leastShare, double rounding) {
    Split split = node.split;
    double[] splitValues = columns.values[split.feature];
    int[] sizes = new int[split.branches];
    int lacking = 0;
    for (int at = 0; at < size; at++) {
      int row = current[at];
      node.rows[at] = row; // pruning starts from this order
      node.weights[at] = weightOf[row];
      if (Double.isNaN(splitValues[row])) {
        lacking++;
      } else {
        sizes[split.branchOf(splitValues[row])]++;
      }
    }
    Node[] children = new Node[split.branches];
    for (int branch = 0; branch < children.length; branch++) {
      int length = sizes[branch] + (shares[branch] > leastShare ? lacking : 0);
      children[branch] = new Node(new int[length], 0, 0);
      children[branch].weights = new double[length];
      Tolerance.checkApart(shares[branch], leastShare, shares[branch] * rounding);
      children[branch].share = shares[branch];
    }
    for (int at = 0; at < size; at++) {
      int row = current[at];
      if (!Double.isNaN(splitValues[row])) {
        append(children[split.branchOf(splitValues[row])], row, weightOf[row]);
        continue;
      }
      for (Node child : children) {
        if (child.share > leastShare) {
          append(child, row, child.share * weightOf[row]);
        }
      }
    }
    node.children = children;
    if (wekaSort == null) {
      dealRoundings(splitValues, rounding);
    }
  }

  private void dealRoundings(double[] splitValues, double rounding) {
    for (int at = 0; at < size; at++) {
      if (Double.isNaN(splitValues[current[at]])) {
        roundingOf[current[at]] += rounding;
        worstRounding = Math.max(worstRounding, roundingOf[current[at]]);
      }
    }
    for (Node child : node.children) {
      child.roundings = new double[child.to];
      for (int at = 0; at < child.to; at++) {
        child.roundings[at] = roundingOf[child.rows[at]];
      }
    }
  }

  private static void append(Node child, int row, double weight) {
    child.rows[child.to] = row;
    child.weights[child.to++] = weight;
  }

  /** Returns the entered node's classes and their weights, as `Node.classWeights` has them. */
  double[] pairs(double[] byClass) {
    double[] pairs = new double[2 * classes.size];
    Arrays.setAll(pairs, i -> i % 2 == 0 ? classes.present[i / 2] : byClass[classes.present[i / 2]]);
    return pairs;
  }
}
