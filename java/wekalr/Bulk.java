package wekalr;

import java.util.Arrays;
import java.util.Collections;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instances;

/** Moves whole datasets into and out of Instances in one call. */
public final class Bulk {
  private Bulk() {}

  /** Appends a row for each weight, from cells that come row by row. */
  public static void append(Instances data, double[] cells, double[] weights) {
    int width = data.numAttributes();
    for (int row = 0; row < weights.length; row++) {
      double[] values = Arrays.copyOfRange(cells, row * width, (row + 1) * width);
      data.add(new DenseInstance(weights[row], values));
    }
  }

  public static double[] cells(Instances data) {
    int width = data.numAttributes();
    double[] cells = new double[Math.multiplyExact(data.numInstances(), width)];
    for (int row = 0; row < data.numInstances(); row++) {
      System.arraycopy(data.instance(row).toDoubleArray(), 0, cells, row * width, width);
    }
    return cells;
  }

  public static double[] weights(Instances data) {
    return data.stream().mapToDouble(row -> row.weight()).toArray();
  }

  /** Returns each feature's number of levels, which is -1 for text and 0 for numbers. */
  public static int[] levelCounts(Instances data) {
    return Collections.list(data.enumerateAttributes()).stream()
        .mapToInt(each -> each.isNominal() ? Math.max(each.numValues(), 1) : each.isString() ? -1 : 0)
        .toArray();
  }

  /** Returns the values of a nominal or string attribute. */
  public static String[] values(Attribute attribute) {
    return Collections.list(attribute.enumerateValues()).toArray(new String[0]);
  }

  public static Attribute strings(String name, String[] values) {
    Attribute attribute = new Attribute(name, true);
    for (String value : values) {
      attribute.addStringValue(value);
    }
    return attribute;
  }
}
