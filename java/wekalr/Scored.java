package wekalr;

import java.util.Arrays;
import java.util.List;
import weka.classifiers.Evaluation;
import weka.classifiers.evaluation.NominalPrediction;
import weka.classifiers.evaluation.Prediction;
import weka.core.Instances;

/** Moves the rows' predictions into and out of Weka's own evaluation, in bulk. */
public final class Scored {
  private Scored() {}

  public static double[] predicted(List<Prediction> predictions) {
    return predictions.stream().mapToDouble(Prediction::predicted).toArray();
  }

  public static double[] actual(List<Prediction> predictions) {
    return predictions.stream().mapToDouble(Prediction::actual).toArray();
  }

  public static double[] weights(List<Prediction> predictions) {
    return predictions.stream().mapToDouble(Prediction::weight).toArray();
  }

  public static double[][] distributions(List<Prediction> predictions) {
    return predictions.stream()
        .map(each -> ((NominalPrediction) each).distribution())
        .toArray(double[][]::new);
  }

  /** Evaluates any model by its distributions for the test rows, which come one after another. */
  public static Evaluation evaluation(Instances training, Instances test, double[] distributions)
      throws Exception {
    Evaluation evaluation = new Evaluation(training);
    add(evaluation, test, distributions);
    return evaluation;
  }

  public static void add(Evaluation evaluation, Instances test, double[] distributions)
      throws Exception {
    int width = test.numClasses();
    for (int row = 0; row < test.numInstances(); row++) {
      double[] distribution = Arrays.copyOfRange(distributions, row * width, (row + 1) * width);
      evaluation.evaluateModelOnceAndRecordPrediction(distribution, test.instance(row));
    }
  }
}
