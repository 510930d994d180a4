package wekalr.trees;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.Random;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.classifiers.IteratedSingleClassifierEnhancer;
import weka.classifiers.trees.RandomForest;
import weka.classifiers.trees.RandomTree;
import weka.core.Attribute;
import weka.core.Instances;

/** Reads and sets the trees inside Weka's RandomForest. */
final class WekaForest {
  private static final Class<?> NODE = RandomTree.class.getDeclaredClasses()[0];
  private static final Hidden<Classifier[]> TREES =
      new Hidden<>(IteratedSingleClassifierEnhancer.class, "m_Classifiers");
  private static final Hidden<Object> ROOT = new Hidden<>(RandomTree.class, "m_Tree");
  private static final Hidden<Instances> HEADER = new Hidden<>(RandomTree.class, "m_Info");
  private static final Hidden<Object[]> CHILDREN = new Hidden<>(NODE, "m_Successors");
  private static final Hidden<Integer> FEATURE = new Hidden<>(NODE, "m_Attribute");
  private static final Hidden<Double> CUT = new Hidden<>(NODE, "m_SplitPoint");
  private static final Hidden<double[]> SHARES = new Hidden<>(NODE, "m_Prop");
  private static final Hidden<double[]> BY_CLASS = new Hidden<>(NODE, "m_ClassDistribution");

  private WekaForest() {}

  static FlatTrees flattened(RandomForest model, Instances header) throws Exception {
    FlatTrees flat = new FlatTrees();
    for (Classifier tree : TREES.of(model)) {
      flat.addOfForest(nodeOf(ROOT.of(tree), header));
    }
    return flat.trimmed();
  }

  private static Node nodeOf(Object wekas, Instances header) throws Exception {
    Node node = new Node(null, 0, 0);
    int feature = FEATURE.of(wekas);
    double[] byClass = BY_CLASS.of(wekas);
    node.classWeights = byClass == null ? null : WekaTrees.pairs(byClass);
    if (feature < 0) {
      node.isEmpty = byClass == null;
      return node;
    }
    Attribute attribute = header.attribute(feature);
    // Weka's first branch is strictly below its cut.
    node.split =
        attribute.isNominal()
            ? Split.byLevel(feature, attribute.numValues())
            : Split.atMost(feature, Math.nextDown(CUT.of(wekas)));
    node.children = new Node[node.split.branches];
    for (int branch = 0; branch < node.children.length; branch++) {
      node.children[branch] = nodeOf(CHILDREN.of(wekas)[branch], header);
      node.children[branch].share = SHARES.of(wekas)[branch];
    }
    return node;
  }

  static void fill(
      RandomForest scheme, Instances header, FlatTrees flat, int[] roots, int[] children,
      WekaTrees lists)
      throws Exception {
    Constructor<?> newNode = NODE.getDeclaredConstructor(RandomTree.class);
    newNode.setAccessible(true);
    Classifier[] trees = AbstractClassifier.makeCopies(scheme.getClassifier(), roots.length);
    Object[] nodes = (Object[]) Array.newInstance(NODE, flat.features.length);
    Random seeds = new Random(scheme.getSeed());
    for (int number = 0; number < roots.length; number++) {
      RandomTree tree = (RandomTree) trees[number];
      tree.setSeed(seeds.nextInt());
      tree.setKValue(Forest.featuresTried(scheme, header.numAttributes() - 1));
      int end = number + 1 < roots.length ? roots[number + 1] : nodes.length;
      // A node's children come after it, so they are made first.
      for (int node = end - 1; node >= roots[number]; node--) {
        nodes[node] = newNode.newInstance(tree);
        if (flat.lengths[node] > 0) {
          BY_CLASS.set(nodes[node], lists.byClass(node));
        }
        if (flat.features[node] >= 0) {
          Attribute attribute = header.attribute(flat.features[node]);
          int last = children[node] + (attribute.isNominal() ? attribute.numValues() : 2);
          FEATURE.set(nodes[node], flat.features[node]);
          CUT.set(nodes[node], Math.nextUp(flat.thresholds[node]) + 0.0);
          CHILDREN.set(nodes[node], Arrays.copyOfRange(nodes, children[node], last));
          SHARES.set(nodes[node], Arrays.copyOfRange(flat.shares, children[node], last));
        }
      }
      ROOT.set(tree, nodes[roots[number]]);
      HEADER.set(tree, header);
    }
    TREES.set(scheme, trees);
  }
}
