package wekalr.trees;

import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.BinC45ModelSelection;
import weka.classifiers.trees.j48.BinC45Split;
import weka.classifiers.trees.j48.C45ModelSelection;
import weka.classifiers.trees.j48.C45PruneableClassifierTree;
import weka.classifiers.trees.j48.C45Split;
import weka.classifiers.trees.j48.ClassifierSplitModel;
import weka.classifiers.trees.j48.ClassifierTree;
import weka.classifiers.trees.j48.Distribution;
import weka.classifiers.trees.j48.ModelSelection;
import weka.classifiers.trees.j48.NoSplit;
import weka.core.Attribute;
import weka.core.Instances;
import weka.core.Utils;

/** Reads and sets the tree inside Weka's J48. */
final class WekaC45 {
  private static final Hidden<ClassifierTree> ROOT = new Hidden<>(J48.class, "m_root");
  private static final Hidden<ClassifierSplitModel> MODEL = inTree("m_localModel");
  private static final Hidden<ClassifierTree[]> SONS = inTree("m_sons");
  private static final Hidden<Boolean> IS_LEAF = inTree("m_isLeaf");
  private static final Hidden<Boolean> IS_EMPTY = inTree("m_isEmpty");
  private static final Hidden<Instances> HEADER = inTree("m_train");
  private static final Hidden<Integer> BRANCHES =
      new Hidden<>(ClassifierSplitModel.class, "m_numSubsets");
  private static final Hidden<Double> CUT = new Hidden<>(C45Split.class, "m_splitPoint");
  private static final Hidden<Double> BINARY_CUT = new Hidden<>(BinC45Split.class, "m_splitPoint");
  private static final Hidden<double[]> BY_BRANCH = new Hidden<>(Distribution.class, "m_perBag");
  private static final Hidden<double[]> BY_CLASS = new Hidden<>(Distribution.class, "m_perClass");
  private static final Hidden<Double> TOTAL = new Hidden<>(Distribution.class, "totaL");

  private WekaC45() {}

  private static <T> Hidden<T> inTree(String name) {
    return new Hidden<>(ClassifierTree.class, name);
  }

  static Node rootOf(J48 model, Instances header) throws Exception {
    return nodeOf(ROOT.of(model), header);
  }

  private static Node nodeOf(ClassifierTree tree, Instances header) throws Exception {
    Distribution sums = tree.getLocalModel().distribution();
    Node node = new Node(null, 0, 0);
    node.classWeights = WekaTrees.pairs(BY_CLASS.of(sums));
    node.weight = sums.total();
    node.isEmpty = IS_EMPTY.of(tree);
    if (tree.isLeaf()) {
      return node;
    }
    node.split = splitOf(tree.getLocalModel(), header);
    node.children = new Node[node.split.branches];
    for (int branch = 0; branch < node.children.length; branch++) {
      Node child = nodeOf(tree.getSons()[branch], header);
      child.sent = WekaTrees.pairs(sums.matrix()[branch]);
      child.sentWeight = sums.perBag(branch);
      child.share = child.sentWeight / node.weight;
      if (child.isEmpty && Utils.gr(child.sentWeight, 0)) {
        throw new NotCovered(); // Weka answers from the branch's sums, and the arrays would not
      }
      node.children[branch] = child;
    }
    return node;
  }

  private static Split splitOf(ClassifierSplitModel model, Instances header) {
    if (model instanceof BinC45Split) {
      BinC45Split split = (BinC45Split) model;
      return header.attribute(split.attIndex()).isNominal()
          ? Split.equalTo(split.attIndex(), split.splitPoint())
          : Split.atMost(split.attIndex(), split.splitPoint());
    }
    C45Split split = (C45Split) model;
    return header.attribute(split.attIndex()).isNominal()
        ? Split.byLevel(split.attIndex(), split.numSubsets())
        : Split.atMost(split.attIndex(), split.splitPoint());
  }

  static void fill(J48 scheme, Instances header, FlatTrees flat, int[] children, WekaTrees lists)
      throws Exception {
    int size = flat.features.length;
    int least = scheme.getMinNumObj();
    boolean binary = scheme.getBinarySplits();
    ModelSelection selection =
        binary
            ? new BinC45ModelSelection(least, null, true, false)
            : new C45ModelSelection(least, null, true, false);
    ClassifierTree[] trees = new ClassifierTree[size];
    // A node's children come after it, so they are made first.
    for (int node = size - 1; node >= 0; node--) {
      ClassifierTree tree =
          new C45PruneableClassifierTree(
              selection, !scheme.getUnpruned(), scheme.getConfidenceFactor(), true, true, true);
      trees[node] = tree;
      int feature = flat.features[node];
      HEADER.set(tree, header);
      IS_LEAF.set(tree, feature < 0);
      IS_EMPTY.set(tree, feature == FlatTrees.EMPTY);
      if (feature < 0) {
        MODEL.set(tree, new NoSplit(sumsOf(node, node, 1, flat, lists)));
        continue;
      }
      Attribute attribute = header.attribute(feature);
      int branches = attribute.isNominal() && !binary ? attribute.numValues() : 2;
      ClassifierSplitModel split =
          binary
              ? new BinC45Split(feature, least, flat.totals[node], true)
              : new C45Split(feature, least, flat.totals[node], true);
      (binary ? BINARY_CUT : CUT).set(split, flat.thresholds[node]);
      BRANCHES.set(split, branches);
      split.setDistribution(sumsOf(node, size + children[node], branches, flat, lists));
      MODEL.set(tree, split);
      ClassifierTree[] sons = new ClassifierTree[branches];
      System.arraycopy(trees, children[node], sons, 0, branches);
      SONS.set(tree, sons);
    }
    ROOT.set(scheme, trees[0]);
  }

  /** Returns a node's sums as Weka added them up, since adding them again would round otherwise. */
  private static Distribution sumsOf(
      int node, int firstList, int branches, FlatTrees flat, WekaTrees lists) throws Exception {
    double[][] table = new double[branches][];
    for (int branch = 0; branch < branches; branch++) {
      table[branch] = lists.byClass(firstList + branch);
    }
    Distribution sums = new Distribution(table);
    System.arraycopy(flat.totals, firstList, BY_BRANCH.of(sums), 0, branches);
    BY_CLASS.set(sums, lists.byClass(node));
    TOTAL.set(sums, flat.totals[node]);
    return sums;
  }
}
