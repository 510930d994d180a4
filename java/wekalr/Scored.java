package wekalr;

import java.util.List;
import java.util.Random;
import weka.classifiers.evaluation.NominalPrediction;
import weka.classifiers.evaluation.Prediction;
import weka.core.Instances;

/** The rows' predictions from Weka's own evaluation, in bulk. */
public final class Scored {
  private Scored() {}

  public static double[] predicted(List<Prediction> predictions) {
    return predictions.stream().mapToDouble(Prediction::predicted).toArray();
  }

  public static double[][] distributions(List<Prediction> predictions) {
    return predictions.stream()
        .map(each -> ((NominalPrediction) each).distribution())
        .toArray(double[][]::new);
  }

  /** The rows in the order in which Weka's cross-validation tests them. */
  public static int[] testOrder(Instances data, int folds, long seed) {
    Instances tagged = new Instances(data);
    for (int row = 0; row < tagged.numInstances(); row++) {
      tagged.instance(row).setWeight(row); // shuffling and stratifying ignore weights
    }
    tagged.randomize(new Random(seed));
    if (tagged.classAttribute().isNominal()) {
      tagged.stratify(folds);
    }
    return tagged.stream().mapToInt(row -> (int) row.weight()).toArray();
  }
}
