package wekalr;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter.Status;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.regex.Pattern;
import weka.core.SerializationHelper;

/** Objects as bytes, laid out like Weka's .model files. */
public final class Streams {
  private Streams() {}

  public static byte[] write(Object[] objects) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      for (Object object : objects) {
        out.writeObject(object);
      }
    }
    return bytes.toByteArray();
  }

  /** Unless `allowed` is null, refuses every class whose name it does not match. */
  public static Object[] read(byte[] bytes, int count, String allowed) throws Exception {
    String[] refused = {null};
    try (ObjectInputStream in =
        SerializationHelper.getObjectInputStream(new ByteArrayInputStream(bytes))) {
      if (allowed != null) {
        Pattern names = Pattern.compile(allowed);
        // Hash tables announce more slots than they have entries, but not this many more.
        long longestArray = 8L * bytes.length + (1 << 20);
        in.setObjectInputFilter(
            seen -> {
              Class<?> type = seen.serialClass();
              while (type != null && type.isArray()) {
                type = type.getComponentType();
              }
              if (type != null && !type.isPrimitive() && !names.matcher(type.getName()).matches()) {
                refused[0] = type.getName();
                return Status.REJECTED;
              }
              return seen.arrayLength() > longestArray ? Status.REJECTED : Status.ALLOWED;
            });
      }
      Object[] objects = new Object[count];
      for (int i = 0; i < count; i++) {
        objects[i] = in.readObject();
      }
      return objects;
    } catch (InvalidClassException error) {
      if (refused[0] == null) {
        throw error;
      }
      throw new IOException("the Java class " + refused[0] + " is not on the allow-list");
    }
  }
}
