package wekalr.trees;

/** A trained model. */
public interface Predictor {
  /** The class probabilities of some of the table's rows. */
  double[][] distributions(int[] rows) throws Exception;
}
