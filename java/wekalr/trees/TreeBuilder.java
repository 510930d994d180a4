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

  /** For the folds of one problem. The scheme must be covered, and is only read. */
  public TreeBuilder(Classifier scheme) {
    this.scheme = scheme;
  }

  /** Whether it is one of the two, and differs from the defaults only in options that we follow. */
  public static boolean covers(Classifier scheme) {
    if (scheme.getClass() == J48.class) {
      return covers((J48) scheme);
    }
    return scheme.getClass() == RandomForest.class && covers((RandomForest) scheme);
  }

  private static boolean covers(J48 asked) {
    J48 known = new J48();
    known.setUnpruned(asked.getUnpruned());
    known.setMinNumObj(asked.getMinNumObj());
    known.setBinarySplits(asked.getBinarySplits());
    known.setUseLaplace(asked.getUseLaplace());
    if (!asked.getUnpruned()) {
      known.setConfidenceFactor(asked.getConfidenceFactor());
    }
    // The options do not show every setting that Weka refuses or warns of, so those are compared.
    return Arrays.equals(asked.getOptions(), known.getOptions())
        && asked.getConfidenceFactor() == known.getConfidenceFactor()
        && asked.getSubtreeRaising()
        && asked.getNumFolds() == known.getNumFolds()
        && asked.getSeed() == known.getSeed()
        && asked.getConfidenceFactor() > 0
        && asked.getConfidenceFactor() <= 0.5
        && asked.getMinNumObj() >= 1
        && asked.getMinNumObj() <= EntropyTable.MAX_WEIGHT;
  }

  private static boolean covers(RandomForest asked) {
    RandomForest known = new RandomForest();
    known.setNumIterations(asked.getNumIterations());
    known.setNumFeatures(asked.getNumFeatures());
    known.setMaxDepth(asked.getMaxDepth());
    known.setSeed(asked.getSeed());
    treeOf(known).setMinNum(treeOf(asked).getMinNum());
    return Arrays.equals(asked.getOptions(), known.getOptions())
        && asked.getNumIterations() >= 1
        && treeOf(asked).getMinNum() >= 0;
  }

  static RandomTree treeOf(RandomForest forest) {
    return (RandomTree) forest.getClassifier();
  }

  /**
   * Null if the examples are not covered. The likeliest classes are always Weka's; the
   * probabilities only if `toTheBit`.
   */
  public Predictor train(
      Columns table,
      String[] classNames,
      int[] rows,
      int[] classes,
      double[] weights,
      int[] test,
      boolean toTheBit)
      throws InterruptedException {
    try {
      Examples examples = new Examples(table, classNames, rows, classes, weights);
      if (scheme instanceof RandomForest) {
        return new Forest((RandomForest) scheme, examples, table, test, toTheBit);
      }
      try {
        boolean asWeka = toTheBit || doubts.get() >= MOST_DOUBTS;
        return new C45Tree((J48) scheme, examples, table, test, asWeka);
      } catch (Tolerance.InDoubt doubt) {
        doubts.incrementAndGet();
        return new C45Tree((J48) scheme, examples, table, test, true);
      }
    } catch (NotCovered rare) {
      return null;
    }
  }
}
