import java.io.FileReader;
import java.util.Scanner;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.Utils;

/**
 * The floor: only builds and applies Weka's models, on data that is already in memory.
 *
 * <p>Arguments: a class name, then training and test files in turn. For each number read, it runs
 * that many of the problems, and prints the seconds and a line of predicted classes for each.
 */
public class Floor {
  public static void main(String[] args) throws Exception {
    Class<?> learner = Class.forName(args[0]);
    Instances[] data = new Instances[args.length - 1];
    for (int i = 0; i < data.length; i++) {
      try (FileReader file = new FileReader(args[i + 1])) {
        data[i] = new Instances(file);
      }
      data[i].setClassIndex(data[i].numAttributes() - 1);
    }
    for (Scanner requests = new Scanner(System.in); requests.hasNextInt(); ) {
      int[][] predicted = new int[requests.nextInt()][];
      long start = System.nanoTime();
      for (int i = 0; i < predicted.length; i++) {
        Classifier model = (Classifier) learner.getConstructor().newInstance();
        model.buildClassifier(data[2 * i]);
        Instances test = data[2 * i + 1];
        predicted[i] = new int[test.size()];
        for (int row = 0; row < test.size(); row++) {
          predicted[i][row] = Utils.maxIndex(model.distributionForInstance(test.get(row)));
        }
      }
      System.out.println((System.nanoTime() - start) / 1e9);
      for (int[] classes : predicted) {
        System.out.println(java.util.Arrays.toString(classes));
      }
    }
  }
}
