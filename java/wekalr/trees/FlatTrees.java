package wekalr.trees;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Trees in the arrays of Python's class `Trees`, which says what each array holds. */
public final class FlatTrees {
  static final int LEAF = -1;
  static final int EMPTY = -2;

  public int[] features = new int[0];
  public double[] thresholds = new double[0];
  public double[] shares = new double[0];
  public int[] lengths = new int[0];
  public int[] classes = new int[0];
  public double[] weights = new double[0];
  public double[] totals = new double[0];

  private int nodeCount;
  private int listCount;
  private int weightCount;

  /** Appends one of a forest's trees. An inner node needs weights only for an empty branch. */
  void addOfForest(Node root) {
    for (Node node : addNodes(root)) {
      boolean answers = node.split == null ? !node.isEmpty : node.hasEmptyBranch();
      addList(answers ? node.classWeights : new double[0]);
    }
  }

  static FlatTrees ofC45(Node root) {
    FlatTrees flat = new FlatTrees();
    List<Node> nodes = flat.addNodes(root);
    flat.totals = new double[2 * nodes.size()];
    for (Node node : nodes) {
      flat.totals[flat.listCount] = node.weight;
      flat.addList(node.classWeights);
    }
    for (Node node : nodes) {
      flat.totals[flat.listCount] = node.sent == null ? node.weight : node.sentWeight;
      flat.addList(node.sent == null ? node.classWeights : node.sent);
    }
    return flat.trimmed();
  }

  /** Appends a tree's nodes, level by level, and returns them in that order. */
  private List<Node> addNodes(Node root) {
    List<Node> nodes = new ArrayList<>(List.of(root));
    for (int at = 0; at < nodes.size(); at++) {
      Node node = nodes.get(at);
      if (nodeCount == features.length) {
        resizeNodes(larger(nodeCount));
      }
      shares[nodeCount] = node.share;
      features[nodeCount] = node.isEmpty ? EMPTY : LEAF;
      if (node.split != null) {
        features[nodeCount] = node.split.feature;
        thresholds[nodeCount] = node.split.finalValue();
        nodes.addAll(Arrays.asList(node.children));
      }
      nodeCount++;
    }
    return nodes;
  }

  private void addList(double[] classWeights) {
    if (listCount == lengths.length) {
      lengths = Arrays.copyOf(lengths, larger(listCount));
    }
    for (int i = 0; i < classWeights.length; i += 2) {
      if (weightCount == weights.length) {
        resizeWeights(larger(weightCount));
      }
      if (classWeights[i + 1] != 0) {
        classes[weightCount] = (int) classWeights[i];
        weights[weightCount++] = classWeights[i + 1];
        lengths[listCount]++;
      }
    }
    listCount++;
  }

  FlatTrees trimmed() {
    resizeNodes(nodeCount);
    resizeWeights(weightCount);
    lengths = Arrays.copyOf(lengths, listCount);
    return this;
  }

  private static int larger(int size) {
    return Math.max(64, Math.multiplyExact(size, 2));
  }

  private void resizeNodes(int size) {
    features = Arrays.copyOf(features, size);
    thresholds = Arrays.copyOf(thresholds, size);
    shares = Arrays.copyOf(shares, size);
  }

  private void resizeWeights(int size) {
    classes = Arrays.copyOf(classes, size);
    weights = Arrays.copyOf(weights, size);
  }
}
