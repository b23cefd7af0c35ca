package io.holdfast.spring;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Names one cache's keys in Holdfast: {@code users::42} for an entry, {@code users::[42,en]} for
 * one whose key has parts, and {@code users#generation}.
 *
 * <p>Equal keys get the same name in every process. Parts are taken one by one and escaped, since
 * the {@code toString} of a {@link SimpleKey}, record or list gives ("a, b", "c") and ("a", "b, c")
 * the same text, and one caller would be served the other's value.
 */
final class CacheKeys {
  private static final String SEPARATOR = "::";
  private static final Pattern SYNTAX = Pattern.compile("[\\[\\],\\\\]");
  private static final Field PARAMETERS = simpleKeyParameters();
  private static final ClassValue<Boolean> HAS_TEXT =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          Method toString = requireNonNull(ReflectionUtils.findMethod(type, "toString"));
          return toString.getDeclaringClass() != Object.class;
        }
      };

  private final String stem;

  CacheKeys(String prefix, String cache) {
    if (cache.contains(SEPARATOR)) {
      throw new IllegalArgumentException("a cache's name cannot contain \"::\": " + cache);
    }
    this.stem = prefix + cache;
  }

  String generation() {
    return stem + "#generation";
  }

  String entry(Object key) {
    String compound = compound(key);
    if (compound != null) {
      return stem + SEPARATOR + compound;
    }
    String text = scalar(key);
    return stem + SEPARATOR + (text.startsWith("[") || text.startsWith("\\") ? "\\" + text : text);
  }

  /** Returns the text of a key that has parts, and null for any other. */
  private static @Nullable String compound(Object key) {
    Stream<String> parts;
    if (key instanceof SimpleKey) {
      return compound(requireNonNull(ReflectionUtils.getField(PARAMETERS, key)));
    } else if (key.getClass().isArray()) {
      parts = Arrays.stream(ObjectUtils.toObjectArray(key)).map(CacheKeys::part);
    } else if (key instanceof Set<?> set) {
      parts = set.stream().map(CacheKeys::part).sorted();
    } else if (key instanceof Collection<?> items) {
      parts = items.stream().map(CacheKeys::part);
    } else if (key instanceof Map<?, ?> map) {
      return compound(map.entrySet());
    } else if (key instanceof Map.Entry<?, ?> entry) {
      parts = Stream.of(part(entry.getKey()), part(entry.getValue()));
    } else if (key instanceof Optional<?> optional) {
      parts = optional.stream().map(CacheKeys::part);
    } else if (key instanceof Record) {
      Class<?> type = key.getClass();
      parts =
          Stream.concat(
              Stream.of(type.getSimpleName()),
              Arrays.stream(type.getRecordComponents()).map(each -> part(valueOf(each, key))));
    } else {
      return null;
    }
    return parts.collect(joining(",", "[", "]"));
  }

  private static String part(@Nullable Object part) {
    if (part == null) {
      return "\\null";
    }
    String compound = compound(part);
    if (compound != null) {
      return compound;
    }
    String text = scalar(part);
    return text.isEmpty() ? "\\empty" : SYNTAX.matcher(text).replaceAll("\\\\$0");
  }

  @SuppressWarnings("JavaUtilDate") // A date's own text drops milliseconds and names the zone.
  private static String scalar(Object key) {
    if (key instanceof Enum<?> constant) {
      return constant.name();
    } else if (key.getClass() == Date.class) {
      return ((Date) key).toInstant().toString();
    } else if (!HAS_TEXT.get(key.getClass())) {
      throw new IllegalArgumentException(
          key.getClass().getName()
              + " cannot be in a cache key, since it has no toString() of its own: give it one, or"
              + " choose the key, as in @Cacheable(key = \"#user.id\")");
    }
    return key.toString();
  }

  private static @Nullable Object valueOf(RecordComponent component, Object record) {
    Method accessor = component.getAccessor();
    ReflectionUtils.makeAccessible(accessor);
    return ReflectionUtils.invokeMethod(accessor, record);
  }

  /** It has no accessor, but the name is fixed as part of the class's serial form. */
  private static Field simpleKeyParameters() {
    Field field = requireNonNull(ReflectionUtils.findField(SimpleKey.class, "params"));
    ReflectionUtils.makeAccessible(field);
    return field;
  }
}
