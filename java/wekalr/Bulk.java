package wekalr;

import java.util.Arrays;
import java.util.Collections;
import weka.classifiers.UpdateableClassifier;
import weka.clusterers.UpdateableClusterer;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.SparseInstance;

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

  /** Appends sparse rows, from their cells, those cells' columns, and where each row starts. */
  public static void appendSparse(
      Instances data, double[] cells, int[] columns, int[] starts, double[] weights) {
    for (int row = 0; row < weights.length; row++) {
      double[] values = Arrays.copyOfRange(cells, starts[row], starts[row + 1]);
      int[] indices = Arrays.copyOfRange(columns, starts[row], starts[row + 1]);
      data.add(new SparseInstance(weights[row], values, indices, data.numAttributes()));
    }
  }

  public static boolean hasSparseRows(Instances data) {
    return data.stream().anyMatch(row -> row instanceof SparseInstance);
  }

  /** Returns the three arrays that `appendSparse` takes. */
  public static Object[] sparseCells(Instances data) {
    int[] starts = new int[data.numInstances() + 1];
    for (int row = 0; row < data.numInstances(); row++) {
      starts[row + 1] = Math.addExact(starts[row], data.instance(row).numValues());
    }
    double[] cells = new double[starts[data.numInstances()]];
    int[] columns = new int[cells.length];
    for (int row = 0; row < data.numInstances(); row++) {
      for (int place = 0; place < data.instance(row).numValues(); place++) {
        cells[starts[row] + place] = data.instance(row).valueSparse(place);
        columns[starts[row] + place] = data.instance(row).index(place);
      }
    }
    return new Object[] {cells, columns, starts};
  }

  /** Shows a model more rows, one at a time. */
  public static void update(UpdateableClassifier model, Instances data) throws Exception {
    for (Instance row : data) {
      model.updateClassifier(row);
    }
  }

  public static void update(UpdateableClusterer model, Instances data) throws Exception {
    for (Instance row : data) {
      model.updateClusterer(row);
    }
    model.updateFinished();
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
