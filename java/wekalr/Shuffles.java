package wekalr;

import java.util.Random;
import weka.core.Instances;

/** The rows that Weka's tools train and test on, found by having Weka split numbered rows. */
public final class Shuffles {
  private Shuffles() {}

  /** As the Explorer and the command line shuffle the rows, and stratify them for some folds. */
  public static int[] order(Instances data, int folds, long seed) {
    return numbers(shuffled(data, folds, new Random(seed)));
  }

  /** For each fold of one run of the Experimenter: its training rows, and then its test rows. */
  public static int[][] ofRun(Instances data, int folds, long run) {
    Random random = new Random(run);
    Instances rows = shuffled(data, folds, random);
    int[][] sides = new int[2 * folds][];
    for (int fold = 0; fold < folds; fold++) {
      sides[2 * fold] = numbers(rows.trainCV(folds, fold, random));
      sides[2 * fold + 1] = numbers(rows.testCV(folds, fold));
    }
    return sides;
  }

  private static Instances shuffled(Instances data, int folds, Random random) {
    Instances rows = new Instances(data);
    for (int row = 0; row < rows.numInstances(); row++) {
      rows.instance(row).setWeight(row); // shuffling and stratifying ignore weights
    }
    rows.randomize(random);
    if (folds > 1 && rows.classAttribute().isNominal()) {
      rows.stratify(folds);
    }
    return rows;
  }

  private static int[] numbers(Instances rows) {
    return rows.stream().mapToInt(row -> (int) row.weight()).toArray();
  }
}
