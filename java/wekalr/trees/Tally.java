package wekalr.trees;

import java.util.Arrays;

/** The whole weight of each class among some rows. Its work grows with those, not with all classes. */
final class Tally {
  /** The weight of each class. */
  final int[] weights;
  /** The first `size` of these are the classes that have weight. */
  final int[] present;

  int size;
  int total;
  private boolean ascending;

  Tally(int classes) {
    weights = new int[classes];
    present = new int[classes + 1];
  }

  void clear() {
    for (int i = 0; i < size; i++) {
      weights[present[i]] = 0;
    }
    size = 0;
    total = 0;
  }

  void add(Examples examples, int[] rows, int from, int to) {
    int[] classOf = examples.classOf;
    int[] weightOf = examples.weightOf;
    int count = size;
    int sum = total;
    for (int at = from; at < to; at++) {
      int classIndex = classOf[rows[at]];
      int weight = weightOf[rows[at]];
      present[count] = classIndex;
      count += (weights[classIndex] - 1) >>> 31; // 1 if the class is new
      weights[classIndex] += weight;
      sum += weight;
    }
    size = count;
    total = sum;
    ascending = false;
  }

  /** Takes away some of its own rows. */
  void remove(Tally part) {
    int kept = 0;
    for (int i = 0; i < size; i++) {
      int classIndex = present[i];
      weights[classIndex] -= part.weights[classIndex];
      present[kept] = classIndex;
      kept += -weights[classIndex] >>> 31;
    }
    size = kept;
    total -= part.total;
  }

  /** Weka sums over the classes in ascending order, and rounding depends on that. */
  void sort() {
    if (!ascending) {
      Arrays.sort(present, 0, size);
      ascending = true;
    }
  }

  /** Returns the weight outside the heaviest class. */
  int errors() {
    int heaviest = 0;
    for (int i = 0; i < size; i++) {
      heaviest = Math.max(heaviest, weights[present[i]]);
    }
    return total - heaviest;
  }

  void describe(Node node, double parts) {
    double[] pairs = new double[2 * size];
    for (int i = 0; i < size; i++) {
      pairs[2 * i] = present[i];
      pairs[2 * i + 1] = weights[present[i]] / parts;
    }
    node.classWeights = pairs;
    node.weight = total / parts;
    node.errorsAsLeaf = errors() / parts;
    node.isEmpty = total == 0;
  }

  /** Becomes the tally that described a node. */
  void load(Node node, double parts) {
    clear();
    size = node.classWeights.length / 2;
    for (int i = 0; i < size; i++) {
      present[i] = (int) node.classWeights[2 * i];
      weights[present[i]] = (int) (node.classWeights[2 * i + 1] * parts + 0.5);
      total += weights[present[i]];
    }
    ascending = false;
  }
}
