package wekalr.trees;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import weka.classifiers.Classifier;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.RandomForest;
import weka.classifiers.trees.RandomTree;

/** Grows J48's and RandomForest's models without Weka, where they are known to be the same. */
public final class TreeBuilder {
  /** Examples that keep ending in doubt are not worth a first try in another order. */
  private static final int MOST_DOUBTS = 2;

  private final Classifier scheme;
  private final AtomicInteger doubts = new AtomicInteger();

  /** Makes a builder for the folds of one problem. The scheme must be covered, and is only read. */
  public TreeBuilder(Classifier scheme) {
    this.scheme = scheme;
  }

  /** Returns whether it is J48 or RandomForest, with only options that the builder follows. */
  public static boolean covers(Classifier scheme) {
    if (scheme.getClass() == J48.class) {
      return covers((J48) scheme);
    }
    return scheme.getClass() == RandomForest.class && covers((RandomForest) scheme);
  }

  private static boolean covers(J48 settings) {
    J48 covered = new J48();
    covered.setUnpruned(settings.getUnpruned());
    covered.setMinNumObj(settings.getMinNumObj());
    covered.setBinarySplits(settings.getBinarySplits());
    covered.setUseLaplace(settings.getUseLaplace());
    if (!settings.getUnpruned()) {
      covered.setConfidenceFactor(settings.getConfidenceFactor());
    }
    // The options do not show every setting that Weka refuses or warns of, so those are compared.
    return Arrays.equals(settings.getOptions(), covered.getOptions())
        && settings.getConfidenceFactor() == covered.getConfidenceFactor()
        && settings.getSubtreeRaising()
        && settings.getNumFolds() == covered.getNumFolds()
        && settings.getSeed() == covered.getSeed()
        && settings.getConfidenceFactor() > 0
        && settings.getConfidenceFactor() <= 0.5
        && settings.getMinNumObj() >= 1
        && settings.getMinNumObj() <= EntropyTable.MAX_WEIGHT;
  }

  private static boolean covers(RandomForest settings) {
    RandomForest covered = new RandomForest();
    covered.setNumIterations(settings.getNumIterations());
    covered.setNumFeatures(settings.getNumFeatures());
    covered.setMaxDepth(settings.getMaxDepth());
    covered.setSeed(settings.getSeed());
    treeOf(covered).setMinNum(treeOf(settings).getMinNum());
    return Arrays.equals(settings.getOptions(), covered.getOptions())
        && settings.getNumIterations() >= 1
        && treeOf(settings).getMinNum() >= 0;
  }

  static RandomTree treeOf(RandomForest forest) {
    return (RandomTree) forest.getClassifier();
  }

  /** Returns the whole model, or null if the examples are not covered. */
  public FlatTrees grow(
      Columns table, String[] classNames, int[] rows, int[] classes, double[] weights)
      throws InterruptedException {
    try {
      if (scheme instanceof RandomForest) {
        Examples examples = Examples.forForest(table, classNames, rows, classes, weights);
        return new Forest((RandomForest) scheme, examples).whole();
      }
      Examples examples = Examples.forJ48(table, classNames, rows, classes, weights);
      return FlatTrees.ofC45(new C45Tree((J48) scheme, examples, table, new int[0], true).root);
    } catch (NotCovered rare) {
      return null;
    }
  }

  /**
   * Returns a model for some test rows, or null if the examples are not covered. Its likeliest
   * classes are always Weka's, and with `exactProbabilities` its probabilities are too.
   */
  public Predictor train(
      Columns table,
      String[] classNames,
      int[] rows,
      int[] classes,
      double[] weights,
      int[] test,
      boolean exactProbabilities)
      throws InterruptedException {
    try {
      if (scheme instanceof RandomForest) {
        Examples examples = Examples.forForest(table, classNames, rows, classes, weights);
        return new Forest((RandomForest) scheme, examples).votesOn(table, test, exactProbabilities);
      }
      Examples examples = Examples.forJ48(table, classNames, rows, classes, weights);
      try {
        boolean inWekasOrder = exactProbabilities || doubts.get() >= MOST_DOUBTS;
        return new C45Tree((J48) scheme, examples, table, test, inWekasOrder);
      } catch (Tolerance.InDoubt doubt) {
        doubts.incrementAndGet();
        return new C45Tree((J48) scheme, examples, table, test, true);
      }
    } catch (NotCovered rare) {
      return null;
    }
  }
}
