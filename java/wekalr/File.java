package wekalr;

import java.io.Serializable;

/**
 * Is read in place of Java's class of this name, and forgets the path.
 *
 * <p>Some schemes remember where their training read or wrote. Predicting needs none of those
 * files, and a stranger's model must not choose one.
 */
final class File implements Serializable {
  private static final long serialVersionUID = 301077366599181567L;

  private Object readResolve() {
    return new java.io.File("-- set me --"); // to Weka's schemes, no file
  }
}
