package wekalr.trees;

import java.lang.reflect.Field;

/** A field that Weka does not make public. */
final class Hidden<T> {
  private final Field field;

  Hidden(Class<?> owner, String name) {
    try {
      field = owner.getDeclaredField(name);
    } catch (NoSuchFieldException absent) {
      throw new IllegalStateException("this version of Weka has other trees", absent);
    }
    field.setAccessible(true);
  }

  @SuppressWarnings("unchecked")
  T of(Object holder) throws IllegalAccessException {
    return (T) field.get(holder);
  }

  void set(Object holder, T value) throws IllegalAccessException {
    field.set(holder, value);
  }
}
