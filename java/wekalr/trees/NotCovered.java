package wekalr.trees;

/** A tree has met a case that the builder leaves to Weka. */
final class NotCovered extends RuntimeException {
  private static final long serialVersionUID = 1;
}
