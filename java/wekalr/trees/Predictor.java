package wekalr.trees;

/** A model that was trained to predict some test rows. */
public interface Predictor {
  /** The class probabilities of a stretch of those rows. */
  double[][] distributions(int from, int to) throws Exception;
}
