package wekalr;

import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.OptionHandler;

/**
 * One subset's examples over all rows. Each fold then takes a single call, which trains on the
 * fold's rows, predicts the others, and lets go of the model.
 */
public final class Subproblem {
  private final Table table;
  private final int[] rows;
  private final int[] classes;
  private final double[] weights;
  private final String className;
  private final String[] names;
  private final boolean keepUnseen;
  private final Class<?> scheme;
  private final String[] options;

  public Subproblem(
      Table table, int[] rows, int[] classes, double[] weights, String className, String[] names,
      boolean keepUnseen, Class<?> scheme, String[] options) {
    this.table = table;
    this.rows = rows;
    this.classes = classes;
    this.weights = weights;
    this.className = className;
    this.names = names;
    this.keepUnseen = keepUnseen;
    this.scheme = scheme;
    this.options = options;
  }

  /**
   * The class of each test row, or -1 for none. Null if training has fewer than two classes. The
   * seconds that training took go into `seconds`.
   */
  public int[] classes(boolean[] inTraining, int[] test, double[] seconds) throws Exception {
    Trained trained = timed(inTraining, seconds);
    if (trained == null) {
      return null;
    }
    int[] found = table.classes(trained.model, trained.header, test);
    Arrays.setAll(found, i -> found[i] < 0 ? -1 : trained.declared[found[i]]);
    return found;
  }

  /** Likewise, the test rows' distributions over all the classes, one after another. */
  public double[] distributions(boolean[] inTraining, int[] test, double[] seconds) throws Exception {
    Trained trained = timed(inTraining, seconds);
    if (trained == null) {
      return null;
    }
    double[] found = table.distributions(trained.model, trained.header, test);
    double[] all = new double[Math.multiplyExact(test.length, names.length)];
    int width = trained.declared.length;
    for (int i = 0; i < found.length; i++) {
      all[i / width * names.length + trained.declared[i % width]] = found[i];
    }
    return all;
  }

  private static final class Trained {
    Classifier model;
    Instances header;
    int[] declared; // the class behind each of the model's
  }

  private Trained timed(boolean[] inTraining, double[] seconds) throws Exception {
    long start = System.nanoTime();
    Trained trained = train(inTraining);
    seconds[0] = (System.nanoTime() - start) / 1e9;
    return trained;
  }

  private Trained train(boolean[] inTraining) throws Exception {
    int[] counts = new int[names.length];
    int size = 0;
    for (int i = 0; i < rows.length; i++) {
      if (inTraining[rows[i]]) {
        counts[classes[i]]++;
        size++;
      }
    }
    int[] renumbered = new int[names.length];
    int[] declared = new int[names.length];
    String[] declaredNames = new String[names.length];
    int width = 0;
    for (int label = 0; label < names.length; label++) {
      if (counts[label] == size) {
        return null;
      }
      if (keepUnseen || counts[label] > 0) {
        declared[width] = label;
        declaredNames[width] = names[label];
        renumbered[label] = width++;
      }
    }

    int[] kept = new int[size];
    double[] targets = new double[size];
    double[] keptWeights = new double[size];
    for (int i = 0, next = 0; i < rows.length; i++) {
      if (inTraining[rows[i]]) {
        kept[next] = rows[i];
        targets[next] = renumbered[classes[i]];
        keptWeights[next++] = weights[i];
      }
    }
    Instances data =
        table.labelled(kept, targets, keptWeights, className, Arrays.copyOf(declaredNames, width));

    Trained trained = new Trained();
    trained.declared = Arrays.copyOf(declared, width);
    trained.header = new Instances(data, 0);
    trained.model = (Classifier) scheme.getConstructor().newInstance();
    if (trained.model instanceof OptionHandler) {
      ((OptionHandler) trained.model).setOptions(options.clone());
    }
    trained.model.buildClassifier(data);
    return trained;
  }
}
