package wekalr;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.InvalidObjectException;
import java.io.ObjectInputFilter.Status;
import java.io.ObjectInputStream;
import java.io.ObjectStreamException;
import java.io.Serializable;
import java.util.zip.GZIPInputStream;

/**
 * Is read in place of Weka's class of this name, in which an attribute keeps a long value.
 *
 * <p>Weka's would open its inner stream with no filter. This one lets only a text out of it.
 * Java asks of a stand-in the same simple name, version and fields.
 */
final class SerializedObject implements Serializable {
  private static final long serialVersionUID = 6635502953928860434L;

  private byte[] m_storedObjectArray;
  private boolean m_isCompressed;

  private Object readResolve() throws ObjectStreamException {
    try {
      InputStream bytes = new ByteArrayInputStream(m_storedObjectArray);
      ObjectInputStream in =
          new ObjectInputStream(m_isCompressed ? new GZIPInputStream(bytes) : bytes);
      in.setObjectInputFilter(seen -> Status.REJECTED); // a filter is never asked about a text
      return new weka.core.SerializedObject((String) in.readObject(), m_isCompressed);
    } catch (Exception error) {
      throw new InvalidObjectException(
          "a weka.core.SerializedObject that holds no text is not on the allow-list");
    }
  }
}
