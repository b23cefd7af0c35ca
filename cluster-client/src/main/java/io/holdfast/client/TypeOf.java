package io.holdfast.client;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;

/**
 * Names a generic type, as in {@code new TypeOf<List<User>>() {}}.
 *
 * @param <T> the type
 */
public abstract class TypeOf<T> {
  final Type type;

  /** Reads the type from the declaration of the subclass. */
  protected TypeOf() {
    if (!(getClass().getGenericSuperclass() instanceof ParameterizedType declared)
        || declared.getActualTypeArguments()[0] instanceof TypeVariable) {
      throw new IllegalArgumentException("name the type, as in new TypeOf<List<User>>() {}");
    }
    type = declared.getActualTypeArguments()[0];
  }
}
