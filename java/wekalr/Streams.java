package wekalr;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import weka.core.SerializationHelper;

/** Objects as bytes, laid out like Weka's .model files. */
public final class Streams {
  /** Java's serialisation takes several frames for each level of a tree. */
  private static final long STACK_BYTES = 256L << 20;

  private Streams() {}

  public static byte[] write(Object[] objects) throws Throwable {
    return onDeepStack(
        () -> {
          ByteArrayOutputStream bytes = new ByteArrayOutputStream();
          try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            for (Object object : objects) {
              out.writeObject(object);
            }
          }
          return bytes.toByteArray();
        });
  }

  /** Unless `allowed` is null, refuses every class whose name it does not match. */
  public static Object[] read(byte[] bytes, int most, String allowed) throws Throwable {
    return onDeepStack(
        () -> {
          List<Object> objects = new ArrayList<>();
          try (ObjectInputStream in =
              allowed == null
                  ? SerializationHelper.getObjectInputStream(new ByteArrayInputStream(bytes))
                  : new GuardedInput(bytes, allowed)) {
            while (objects.size() < most) {
              objects.add(in.readObject());
            }
          } catch (EOFException end) {
            return objects.toArray(); // the caller knows how many it needs
          } catch (ClassNotFoundException absent) {
            throw new IOException(
                "it needs a Java class that is not installed, maybe from a Weka package (see"
                    + " `wekalr packages`): "
                    + absent.getMessage());
          }
          return objects.toArray();
        });
  }

  private static <T> T onDeepStack(Callable<T> work) throws Throwable {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(null, task, "wekalr-streams", STACK_BYTES);
    thread.setDaemon(true);
    thread.start();
    try {
      return task.get();
    } catch (ExecutionException failed) {
      throw failed.getCause();
    }
  }
}
