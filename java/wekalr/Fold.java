package wekalr;

import java.util.Arrays;

/** A subset's examples on a fold's training rows, as SubsetProblem's `within` and `in_pieces`. */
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
      double[] rowWeights, int[] pieces) {
    int[] counts = new int[allNames.length];
    int size = 0;
    for (int i = 0; i < allRows.length; i++) {
      if (rowWeights[allRows[i]] * allWeights[i] > 0) {
        counts[allClasses[i]]++;
        size += pieces == null ? 1 : pieces[allRows[i]];
      }
    }
    int[] renumbered = new int[allNames.length];
    int[] kept = new int[allNames.length];
    int width = 0;
    int occurring = 0;
    for (int classIndex = 0; classIndex < allNames.length; classIndex++) {
      occurring += counts[classIndex] > 0 ? 1 : 0;
      if (keepUnseen || counts[classIndex] > 0) {
        kept[width] = classIndex;
        renumbered[classIndex] = width++;
      }
    }
    hasChoice = occurring > 1;
    declared = Arrays.copyOf(kept, width);
    names = new String[width];
    for (int classIndex = 0; classIndex < width; classIndex++) {
      names[classIndex] = allNames[declared[classIndex]];
    }

    rows = new int[size];
    classes = new int[size];
    weights = new double[size];
    for (int i = 0, next = 0; i < allRows.length; i++) {
      double weight = rowWeights[allRows[i]] * allWeights[i];
      int count = pieces == null ? 1 : pieces[allRows[i]];
      for (int piece = 0; weight > 0 && piece < count; piece++) {
        rows[next] = allRows[i];
        classes[next] = renumbered[allClasses[i]];
        weights[next++] = weight / count;
      }
    }
  }
}
