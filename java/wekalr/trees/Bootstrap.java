package wekalr.trees;

import java.util.Random;
import weka.core.Utils;

/** Draws the samples that Weka's bagging draws, by Walker's alias method. */
final class Bootstrap {
  private final Examples examples;
  /** A draw from i to i + 1 takes example i if it is under this, and else that example's alias. */
  private final double[] keepBelow;

  private final int[] alias;

  Bootstrap(Examples examples) {
    this.examples = examples;
    int n = examples.rows.length;
    keepBelow = new double[n];
    alias = new int[n];
    // Which example lends to which decides the sample. As in Weka, one queue has the light ones in
    // order and then the heavy ones in reverse; a heavy one that turns light waits where it is.
    int[] queue = new int[n];
    int firstHeavy = n;
    double total = Utils.sum(examples.weights);
    for (int i = 0, light = 0; i < n; i++) {
      keepBelow[i] = n * (examples.weights[i] / total);
      queue[keepBelow[i] < 1 ? light++ : --firstHeavy] = i;
    }
    boolean hasLight = firstHeavy > 0;
    for (int at = 0; hasLight && at < n - 1 && firstHeavy < n; at++) {
      int lender = queue[firstHeavy];
      alias[queue[at]] = lender;
      keepBelow[lender] += keepBelow[queue[at]] - 1;
      firstHeavy += keepBelow[lender] < 1 ? 1 : 0;
    }
    for (int i = 0; i < n; i++) {
      keepBelow[i] += i; // rounded as Weka rounds it
    }
  }

  /** Draws as many times as there are examples, and turns the copies into weights. */
  Examples draw(Random random) {
    int n = examples.rows.length;
    int[] copies = new int[examples.columns.rows];
    for (int drawn = 0; drawn < n; drawn++) {
      double point = n * random.nextDouble();
      int i = (int) point;
      copies[examples.rows[point < keepBelow[i] ? i : alias[i]]]++;
    }
    return new Examples(examples, copies);
  }
}
