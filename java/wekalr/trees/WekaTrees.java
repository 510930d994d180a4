package wekalr.trees;

import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.RandomForest;
import weka.core.Instances;

/** Turns Weka's trained J48 or RandomForest into flat arrays, and those into Weka's object. */
public final class WekaTrees {
  private final FlatTrees flat;
  private final int classes;
  /** Where each of the flat lists of class weights begins. */
  private final int[] starts;

  private WekaTrees(FlatTrees flat, int classes) {
    this.flat = flat;
    this.classes = classes;
    starts = new int[flat.lengths.length + 1];
    for (int list = 0; list < flat.lengths.length; list++) {
      starts[list + 1] = starts[list] + flat.lengths[list];
    }
  }

  /** Returns the arrays of a scheme that the builder covers, or null if they cannot hold it. */
  public static FlatTrees flattened(Classifier model, Instances header) throws Exception {
    try {
      if (model instanceof J48) {
        return FlatTrees.ofC45(WekaC45.rootOf((J48) model, header));
      }
      return WekaForest.flattened((RandomForest) model, header);
    } catch (NotCovered rare) {
      return null;
    }
  }

  /** Makes an untrained scheme the model that the arrays hold. `children` are as in Python. */
  public static void fill(
      Classifier scheme, Instances header, FlatTrees flat, int[] roots, int[] children)
      throws Exception {
    WekaTrees lists = new WekaTrees(flat, header.numClasses());
    if (scheme instanceof J48) {
      WekaC45.fill((J48) scheme, header, flat, children, lists);
    } else {
      WekaForest.fill((RandomForest) scheme, header, flat, roots, children, lists);
    }
  }

  /** Returns one of the flat lists, with a weight for every class. */
  double[] byClass(int list) {
    double[] weights = new double[classes];
    for (int at = starts[list]; at < starts[list + 1]; at++) {
      weights[flat.classes[at]] = flat.weights[at];
    }
    return weights;
  }

  /** Returns the classes that have weight, each followed by that, as a `Node` has them. */
  static double[] pairs(double[] byClass) {
    double[] pairs = new double[2 * byClass.length];
    int size = 0;
    for (int classIndex = 0; classIndex < byClass.length; classIndex++) {
      if (byClass[classIndex] != 0) {
        pairs[size++] = classIndex;
        pairs[size++] = byClass[classIndex];
      }
    }
    return Arrays.copyOf(pairs, size);
  }
}
