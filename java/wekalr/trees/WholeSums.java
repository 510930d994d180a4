package wekalr.trees;

import weka.core.ContingencyTables;

/**
 * Both schemes' sums of whole numbers of parts.
 *
 * <p>The entropies repeat Weka's operations in Weka's order: the best splits often tie
 * mathematically, and then rounding decides. They skip the classes that the node lacks, since adding
 * 0 changes nothing.
 */
final class WholeSums implements C45Sums, ForestSums {
  private final WholeSample sample;
  private final Tally classes;
  private final Tally child;
  private final double[] term;
  private final int[] first; // by class; all 0 between calls
  private int firstWeight;

  WholeSums(WholeSample sample) {
    this.sample = sample;
    classes = sample.classes;
    child = new Tally(classes.weights.length);
    term = sample.table.exact;
    first = new int[classes.weights.length];
  }

  @Override
  public Node startTree(Examples examples) {
    sample.startTree(examples);
    return leaf(examples.rows.clone(), 0, examples.rows.length);
  }

  @Override
  public Node leafOf(Node node) {
    return leaf(node.rows, node.from, node.to);
  }

  private Node leaf(int[] rows, int from, int to) {
    Node node = new Node(rows, from, to);
    child.clear();
    child.add(sample.examples, rows, from, to);
    child.describe(node, sample.parts);
    return node;
  }

  @Override
  public void divide(Node node, int cut) {
    if (sample.columns.levels[node.split.feature] == 0) {
      halve(node, sample.order.cut(node, cut), cut);
    } else {
      divideAgain(node);
    }
    sample.order.follow(node);
  }

  @Override
  public void divideAgain(Node node) {
    int[] bounds = sample.order.partitioner.divide(node.split, node.rows, node.from, node.to);
    if (node.split.branches == 2) {
      classes.load(node, sample.parts);
      halve(node, node.rows, bounds[1]);
      return;
    }
    node.children = new Node[node.split.branches];
    for (int branch = 0; branch < node.children.length; branch++) {
      node.children[branch] = leaf(node.rows, bounds[branch], bounds[branch + 1]);
    }
    share(node);
  }

  /** Gives a node two children. Only the shorter side is counted, and the other is the rest. */
  private void halve(Node node, int[] rows, int cut) {
    int shorter = (node.to - cut) - (cut - node.from) >>> 31;
    int shift = -shorter & cut - node.from;
    int otherShift = -shorter & node.to - cut;
    Node[] children = new Node[2];
    children[shorter] = leaf(rows, node.from + shift, cut + otherShift);
    Node longer = new Node(rows, cut - shift, node.to - otherShift);
    classes.remove(child);
    classes.describe(longer, sample.parts);
    children[1 - shorter] = longer;
    node.children = children;
    share(node);
  }

  private static void share(Node node) {
    for (int branch = 0; branch < node.children.length; branch++) {
      Node child = node.children[branch];
      child.share = child.weight / node.weight;
      if (branch == 0 || child.weight >= node.children[node.largestBranch].weight) {
        node.largestBranch = branch; // a tie goes to the later one
      }
    }
  }

  @Override
  public double gainOfCut(int cut) {
    return gain(entropyAtCut(cut));
  }

  @Override
  public double gainOfSplit(int feature, int cut) {
    return sample.columns.levels[feature] == 0 ? gainOfCut(cut) : gain(entropyByLevel(null));
  }

  /** RandomTree divides both entropies before it subtracts. */
  private double gain(double entropy) {
    double divisor = sample.total * ContingencyTables.log2;
    return prior() / divisor - entropy / divisor;
  }

  @Override
  public double term(double weight, double drift) {
    return term[(int) (weight * sample.parts + 0.5)];
  }

  @Override
  public double prior() {
    classes.sort();
    double sum = 0;
    for (int i = 0; i < classes.size; i++) {
      sum += term[classes.weights[classes.present[i]]];
    }
    return term[classes.total] - sum;
  }

  /** Counts only the shorter side. */
  @Override
  public double entropyAtCut(int cut) {
    if (cut - sample.from <= sample.end - cut) {
      return entropyAgainstRest(sample.from, cut);
    }
    firstWeight = classes.total - countFirst(cut, sample.end);
    for (int i = 0; i < classes.size; i++) {
      int classIndex = classes.present[i];
      first[classIndex] = classes.weights[classIndex] - first[classIndex];
    }
    return entropyOfTwo();
  }

  @Override
  public double entropyAgainstRest(int start, int end) {
    firstWeight = countFirst(start, end);
    return entropyOfTwo();
  }

  @Override
  public double entropyByLevel(double[] branchWeights) {
    classes.sort();
    double sum = 0;
    int branch = 0;
    for (int start = sample.from, end; start < sample.end; start = end) {
      end = sample.endOfValue(start);
      int weight = countFirst(start, end);
      for (int i = 0; i < classes.size; i++) {
        sum += term[first[classes.present[i]]];
        first[classes.present[i]] = 0;
      }
      sum -= term[weight];
      if (branchWeights != null) {
        branchWeights[branch++] = weight / sample.parts;
        branchWeights[branch] = Double.NaN;
      }
    }
    return -sum;
  }

  @Override
  public double firstWeight() {
    return firstWeight / sample.parts;
  }

  @Override
  public double weightAfter(int cut) {
    return (classes.total - firstWeight) / sample.parts;
  }

  private int countFirst(int from, int to) {
    int[] classOf = sample.examples.classOf;
    int[] weightOf = sample.examples.weightOf;
    int sum = 0;
    for (int at = from; at < to; at++) {
      int row = sample.sorted[at];
      first[classOf[row]] += weightOf[row];
      sum += weightOf[row];
    }
    return sum;
  }

  /** One running sum: a branch's classes, less its total, and then the other branch likewise. */
  private double entropyOfTwo() {
    classes.sort();
    double sum = 0;
    for (int i = 0; i < classes.size; i++) {
      sum += term[first[classes.present[i]]];
    }
    sum -= term[firstWeight];
    for (int i = 0; i < classes.size; i++) {
      int classIndex = classes.present[i];
      sum += term[classes.weights[classIndex] - first[classIndex]];
      first[classIndex] = 0;
    }
    sum -= term[classes.total - firstWeight];
    return -sum;
  }
}
