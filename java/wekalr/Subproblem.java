package wekalr;

import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.OptionHandler;
import wekalr.trees.Columns;
import wekalr.trees.Predictor;
import wekalr.trees.TreeBuilder;

/**
 * One subset's examples over all rows. Each fold then takes a single call, which trains on the
 * fold's rows, predicts the others, and lets go of the model.
 */
public final class Subproblem {
  /** How many probabilities are held at a time. */
  private static final int BLOCK_CELLS = 1 << 20;

  private final Table table;
  private final int[] rows;
  private final int[] classes;
  private final double[] weights;
  private final String className;
  private final String[] names;
  private final boolean keepUnseen;
  private final Classifier scheme;
  private final String[] options;
  private final TreeBuilder builder;

  /** The scheme has been given the options, and is never trained itself. */
  public Subproblem(
      Table table, int[] rows, int[] classes, double[] weights, String className, String[] names,
      boolean keepUnseen, Classifier scheme, String[] options) {
    this.table = table;
    this.rows = rows;
    this.classes = classes;
    this.weights = weights;
    this.className = className;
    this.names = names;
    this.keepUnseen = keepUnseen;
    this.scheme = scheme;
    this.options = options;
    this.builder = new TreeBuilder(scheme);
  }

  /** What a fold's model says of the test rows. */
  public static final class Answer {
    /** Each row's class, or -1 for none. */
    public int[] classes;
    /** If asked for, the rows' distributions over all the classes, one after another. */
    public double[] distributions;

    public double fitSeconds;
    public double predictSeconds;
    public boolean byBuilder;
  }

  /**
   * Trains on one fold and predicts its test rows, or returns null if it has fewer than two classes.
   *
   * <p>A row's weight multiplies those of its examples, and is 0 if the row does not train. If
   * there are `pieces`, each of a row's examples is cut into so many. With `columns`, the tree builder
   * is tried first.
   */
  public Answer answer(double[] rowWeights, int[] pieces, int[] test, boolean soft, Columns columns)
      throws Exception {
    long start = System.nanoTime();
    Fold fold = new Fold(rows, classes, weights, names, keepUnseen, rowWeights, pieces);
    if (!fold.hasChoice) {
      return null;
    }
    Answer answer = new Answer();
    Predictor model =
        columns == null
            ? null
            : builder.train(columns, fold.names, fold.rows, fold.classes, fold.weights, test, soft);
    answer.byBuilder = model != null;
    model = answer.byBuilder ? model : trainInWeka(fold, test);
    answer.fitSeconds = (System.nanoTime() - start) / 1e9;

    answer.classes = new int[test.length];
    answer.distributions = soft ? new double[Math.multiplyExact(test.length, names.length)] : null;
    int block = Math.max(1, BLOCK_CELLS / fold.names.length);
    for (int row = 0; row < test.length; ) {
      for (double[] distribution : model.distributions(row, Math.min(test.length, row + block))) {
        int best = Table.likeliest(distribution);
        answer.classes[row] = best < 0 ? -1 : fold.declared[best];
        for (int classIndex = 0; soft && classIndex < distribution.length; classIndex++) {
          int cell = row * names.length + fold.declared[classIndex];
          answer.distributions[cell] = distribution[classIndex];
        }
        row++;
      }
    }
    answer.predictSeconds = (System.nanoTime() - start) / 1e9 - answer.fitSeconds;
    return answer;
  }

  private Predictor trainInWeka(Fold fold, int[] test) throws Exception {
    double[] targets = Arrays.stream(fold.classes).asDoubleStream().toArray();
    Instances data = table.labelled(fold.rows, targets, fold.weights, className, fold.names);
    Instances header = new Instances(data, 0);
    Classifier model = scheme.getClass().getConstructor().newInstance();
    if (model instanceof OptionHandler) {
      ((OptionHandler) model).setOptions(options.clone());
    }
    model.buildClassifier(data);
    return (from, to) -> table.distributionsByRow(model, header, Arrays.copyOfRange(test, from, to));
  }
}
