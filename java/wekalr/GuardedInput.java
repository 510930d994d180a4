package wekalr;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputFilter.FilterInfo;
import java.io.ObjectInputFilter.Status;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.util.Map;
import java.util.regex.Pattern;
import weka.classifiers.CostMatrix;
import weka.core.WekaPackageClassLoaderManager;

/** Reads a stranger's objects: of allowed classes only, with no path and no expression in them. */
final class GuardedInput extends ObjectInputStream {
  private static final Map<String, Class<?>> STAND_INS =
      Map.of("weka.core.SerializedObject", SerializedObject.class, "java.io.File", File.class);

  private final Pattern allowed;
  private final long longestArray;

  GuardedInput(byte[] bytes, String allowed) throws IOException {
    super(new ByteArrayInputStream(bytes));
    this.allowed = Pattern.compile(allowed);
    // Hash tables announce more slots than they have entries, but not this many more.
    longestArray = 8L * bytes.length + (1 << 20);
    setObjectInputFilter(this::checkLength);
    enableResolveObject(true);
  }

  private Status checkLength(FilterInfo seen) {
    return seen.arrayLength() > longestArray ? Status.REJECTED : Status.ALLOWED;
  }

  @Override
  protected Class<?> resolveClass(ObjectStreamClass described)
      throws IOException, ClassNotFoundException {
    String name = described.getName();
    if (STAND_INS.containsKey(name)) {
      return STAND_INS.get(name);
    }
    String element = name.replaceFirst("^\\[+L(.*);$", "$1");
    if (!element.matches("\\[+[ZBCSIJFD]") && !allowed.matcher(element).matches()) {
      throw refusal("the Java class " + element);
    }
    try {
      return super.resolveClass(described);
    } catch (ClassNotFoundException notWekasOwn) {
      ClassLoader loader = WekaPackageClassLoaderManager.forName(element, false).getClassLoader();
      return Class.forName(name, false, loader);
    }
  }

  @Override
  protected Class<?> resolveProxyClass(String[] interfaces) throws IOException {
    throw refusal("a Java proxy");
  }

  @Override
  protected Object resolveObject(Object read) throws IOException {
    if (read instanceof CostMatrix) {
      CostMatrix costs = (CostMatrix) read;
      for (int cell = 0; cell < costs.size() * costs.size(); cell++) {
        // Weka's expressions can call any Java method.
        if (!(costs.getCell(cell / costs.size(), cell % costs.size()) instanceof Double)) {
          throw refusal("a cost matrix with an expression");
        }
      }
    }
    return read;
  }

  private static IOException refusal(String what) {
    return new IOException(what + " is not on the allow-list");
  }
}
