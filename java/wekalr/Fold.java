package wekalr;

import java.util.Arrays;

/** A subset's examples on one fold's training rows, with classes numbered as in Problem.within. */
final class Fold {
  final int[] rows;
  final int[] classes;
  final double[] weights;
  final String[] names;
  /** The subset's class behind each of the fold's. */
  final int[] declared;
  /** Whether two or more classes occur. */
  final boolean hasChoice;

  Fold(
      int[] allRows, int[] allClasses, double[] allWeights, String[] allNames, boolean keepUnseen,
      double[] rowWeights) {
    int[] counts = new int[allNames.length];
    int size = 0;
    for (int i = 0; i < allRows.length; i++) {
      if (rowWeights[allRows[i]] * allWeights[i] > 0) {
        counts[allClasses[i]]++;
        size++;
      }
    }
    int[] renumbered = new int[allNames.length];
    int[] kept = new int[allNames.length];
    int width = 0;
    int occurring = 0;
    for (int label = 0; label < allNames.length; label++) {
      occurring += counts[label] > 0 ? 1 : 0;
      if (keepUnseen || counts[label] > 0) {
        kept[width] = label;
        renumbered[label] = width++;
      }
    }
    hasChoice = occurring > 1;
    declared = Arrays.copyOf(kept, width);
    names = new String[width];
    for (int label = 0; label < width; label++) {
      names[label] = allNames[declared[label]];
    }

    rows = new int[size];
    classes = new int[size];
    weights = new double[size];
    for (int i = 0, next = 0; i < allRows.length; i++) {
      if (rowWeights[allRows[i]] * allWeights[i] > 0) {
        rows[next] = allRows[i];
        classes[next] = renumbered[allClasses[i]];
        weights[next++] = rowWeights[allRows[i]] * allWeights[i];
      }
    }
  }
}
