package wekalr;

import java.util.ArrayList;
import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.clusterers.Clusterer;
import weka.core.Attribute;
import weka.core.BatchPredictor;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.SparseInstance;
import weka.core.Utils;
import wekalr.trees.Columns;

/** Features that cross from Python once, and serve any number of models, folds and threads. */
public final class Table {
  private final double[] cells;
  /** Null if the rows are dense. Else each cell's column, and where each row's cells start. */
  private final int[] cellColumns;

  private final int[] rowStarts;
  private final int width;
  private final ArrayList<Attribute> attributes = new ArrayList<>();

  /** The cells come row by row. Only a nominal column has levels, and only a text one texts. */
  public Table(
      double[] cells, int[] cellColumns, int[] rowStarts, String[] names, String[][] levels,
      String[][] texts) {
    this.cells = cells;
    this.cellColumns = cellColumns;
    this.rowStarts = rowStarts;
    this.width = names.length;
    for (int column = 0; column < width; column++) {
      attributes.add(
          texts[column] == null
              ? attribute(names[column], levels[column])
              : Bulk.strings(names[column], texts[column]));
    }
  }

  private static Attribute attribute(String name, String[] levels) {
    return levels == null ? new Attribute(name) : new Attribute(name, Arrays.asList(levels));
  }

  /** Returns some rows, with the class last. */
  Instances labelled(
      int[] rows, double[] targets, double[] weights, String className, String[] classes) {
    return labelled(rows, targets, weights, className, classes, width);
  }

  /** Returns some rows, with a class column at `classAt`. Null weights are all 1. */
  public Instances labelled(
      int[] rows, double[] targets, double[] weights, String className, String[] classes,
      int classAt) {
    ArrayList<Attribute> all = new ArrayList<>(attributes);
    all.add(classAt, attribute(className, classes));
    Instances data = new Instances("data", all, rows.length);
    data.setClassIndex(classAt);
    for (int i = 0; i < rows.length; i++) {
      data.add(instance(rows[i], classAt, targets[i], weights == null ? 1 : weights[i]));
    }
    return data;
  }

  public Instances unlabelled(int[] rows, double[] weights) {
    Instances data = new Instances("data", new ArrayList<>(attributes), rows.length);
    for (int i = 0; i < rows.length; i++) {
      data.add(instance(rows[i], -1, 0, weights[i]));
    }
    return data;
  }

  /** With a negative `classAt`, the row has no class. */
  private Instance instance(int row, int classAt, double target, double weight) {
    if (rowStarts != null) {
      return sparseInstance(row, classAt, target, weight);
    }
    double[] values = new double[classAt < 0 ? width : width + 1];
    System.arraycopy(cells, row * width, values, 0, width);
    if (classAt >= 0) {
      System.arraycopy(values, classAt, values, classAt + 1, width - classAt);
      values[classAt] = target;
    }
    return new DenseInstance(weight, values);
  }

  private Instance sparseInstance(int row, int classAt, double target, double weight) {
    int start = rowStarts[row];
    int end = rowStarts[row + 1];
    double[] values = Arrays.copyOfRange(cells, start, classAt < 0 ? end : end + 1);
    int[] indices = Arrays.copyOfRange(cellColumns, start, start + values.length);
    if (classAt < 0) {
      return new SparseInstance(weight, values, indices, width);
    }
    // The cells from the class's column onwards move up by one, to make room for it.
    int place = values.length - 1;
    for (; place > 0 && indices[place - 1] >= classAt; place--) {
      values[place] = values[place - 1];
      indices[place] = indices[place - 1] + 1;
    }
    values[place] = target;
    indices[place] = classAt;
    return new SparseInstance(weight, values, indices, width + 1);
  }

  private Instance unknown(int row, Instances header) {
    Instance instance = instance(row, header.classIndex(), Utils.missingValue(), 1);
    instance.setDataset(header);
    return instance;
  }

  /** Returns a model's header, with this table's texts behind its string attributes. */
  private Instances withTexts(Instances header) {
    if (!header.checkForStringAttributes()) {
      return header;
    }
    ArrayList<Attribute> all = new ArrayList<>();
    for (int at = 0, column = 0; at < header.numAttributes(); at++) {
      Attribute own = at == header.classIndex() ? null : attributes.get(column++);
      all.add((Attribute) (header.attribute(at).isString() ? own : header.attribute(at)).copy());
    }
    Instances view = new Instances(header.relationName(), all, 0);
    view.setClassIndex(header.classIndex());
    return view;
  }

  /** Returns the cluster of each of some rows, or -1 for noise. */
  public int[] clusters(Clusterer model, Instances header, int[] rows) throws Exception {
    int[] clusters = new int[rows.length];
    Instances view = withTexts(header);
    synchronized (model) {
      for (int i = 0; i < rows.length; i++) {
        Instance row = unknown(rows[i], view);
        try {
          clusters[i] = model.clusterInstance(row);
        } catch (RuntimeException fault) {
          throw fault;
        } catch (Exception noise) { // how a clusterer says so, as Weka's own evaluation assumes
          clusters[i] = -1;
        }
      }
    }
    return clusters;
  }

  /** Returns the chance of each cluster for each of some rows. */
  public double[][] memberships(Clusterer model, Instances header, int[] rows) throws Exception {
    double[][] chances = new double[rows.length][];
    Instances view = withTexts(header);
    synchronized (model) {
      for (int i = 0; i < rows.length; i++) {
        chances[i] = model.distributionForInstance(unknown(rows[i], view));
      }
    }
    return chances;
  }

  /** Returns the model's distribution for each of some rows, one after another. */
  public double[] distributions(Classifier model, Instances header, int[] rows) throws Exception {
    int classes = header.numClasses();
    double[] flat = new double[Math.multiplyExact(rows.length, classes)];
    Sink intoFlat = (i, shares) -> System.arraycopy(shares, 0, flat, i * classes, classes);
    predict(model, header, rows, intoFlat);
    return flat;
  }

  /** Returns the class that Weka's command line reports for each row, or -1 for none. */
  public int[] classes(Classifier model, Instances header, int[] rows) throws Exception {
    int[] best = new int[rows.length];
    predict(model, header, rows, (i, shares) -> best[i] = likeliest(shares));
    return best;
  }

  static int likeliest(double[] distribution) {
    return Utils.sum(distribution) > 0 ? Utils.maxIndex(distribution) : -1;
  }

  double[][] distributionsByRow(Classifier model, Instances header, int[] rows) throws Exception {
    double[][] byRow = new double[rows.length][];
    predict(model, header, rows, (i, shares) -> byRow[i] = shares.clone());
    return byRow;
  }

  /** Returns the features for the tree builder. `order` has the rows sorted by each in turn. */
  public Columns columns(int[] order, String className) {
    int[] levels = attributes.stream().mapToInt(Attribute::numValues).toArray();
    Instances header = labelled(new int[0], null, null, className, null);
    return Columns.of(cells, levels, order, row -> featuresAsText(row, header));
  }

  /** Returns Weka's text of a row, up to and with the comma before its class. */
  private String featuresAsText(int row, Instances header) {
    String text = unknown(row, header).toStringNoWeight();
    return text.substring(0, text.lastIndexOf(',') + 1);
  }

  private interface Sink {
    void accept(int index, double[] distribution);
  }

  private void predict(Classifier model, Instances header, int[] rows, Sink sink) throws Exception {
    // Filters inside a model keep state between rows, so one thread at a time may use it.
    synchronized (model) {
      boolean inBatch =
          model instanceof BatchPredictor
              && ((BatchPredictor) model).implementsMoreEfficientBatchPrediction();
      Instances view = withTexts(header);
      Instances batch = inBatch ? new Instances(view, rows.length) : null;
      for (int i = 0; i < rows.length; i++) {
        Instance row = unknown(rows[i], view);
        if (inBatch) {
          batch.add(row);
        } else {
          sink.accept(i, model.distributionForInstance(row));
        }
      }
      if (inBatch) {
        double[][] byRow = ((BatchPredictor) model).distributionsForInstances(batch);
        for (int i = 0; i < byRow.length; i++) {
          sink.accept(i, byRow[i]);
        }
      }
    }
  }
}
