package io.holdfast.node.config;

import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One setting of CONFIG GET and CONFIG SET. It does not travel in the log, so the result of a write
 * must never depend on it. One named in {@code ClusterSetting} is set on every node of a cluster.
 *
 * @param names its name, then any aliases
 * @param setter null if it is fixed while the node runs
 */
public record Parameter(List<String> names, Supplier<String> getter, @Nullable Setter setter) {
  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,19})(?:b|([kmg])(b?))?");

  /** Checks a value and changes nothing yet, so that CONFIG SET can apply all of them or none. */
  public interface Setter {
    /**
     * Returns what makes the change.
     *
     * @throws IllegalArgumentException with the reason, for the client
     */
    Runnable prepare(String value);
  }

  public static Parameter of(String name, Supplier<String> getter, Setter setter) {
    return new Parameter(List.of(name), getter, setter);
  }

  public static Parameter fixed(String name, Supplier<Object> value) {
    return new Parameter(List.of(name), () -> value.get().toString(), null);
  }

  /** Can be set only to what it is, since any other value would promise what does not happen. */
  public static Parameter derived(String name, Supplier<String> value, String why) {
    return of(
        name,
        value,
        wanted -> {
          if (!wanted.equalsIgnoreCase(value.get())) {
            throw new IllegalArgumentException(why);
          }
          return () -> {};
        });
  }

  public static Parameter integer(
      String name, long least, long most, LongSupplier getter, LongConsumer setter) {
    return number(name, Parameter::parseInteger, least, most, getter, setter);
  }

  /** A number of bytes, which may have a unit: 1k is 1,000 and 1kb is 1,024. */
  public static Parameter bytes(
      String name, long least, long most, LongSupplier getter, LongConsumer setter) {
    return number(name, Parameter::parseBytes, least, most, getter, setter);
  }

  /** One of a few words, in any letter case. */
  public static Parameter choice(
      String name, List<String> choices, Supplier<String> getter, Consumer<String> setter) {
    return of(
        name,
        getter,
        text -> {
          String word = text.toLowerCase(Locale.ROOT);
          if (!choices.contains(word)) {
            throw new IllegalArgumentException(
                "argument(s) must be one of the following: " + String.join(", ", choices));
          }
          return () -> setter.accept(word);
        });
  }

  /** For a size that is always limited, where Redis takes 0 for no limit. */
  public Parameter zeroMeans(long most) {
    Setter sized = Objects.requireNonNull(setter);
    return new Parameter(
        names, getter, text -> sized.prepare(parseBytes(text) == 0 ? Long.toString(most) : text));
  }

  /** For a capacity that Redis does not limit: asking for more than {@code most} gets that much. */
  public Parameter cappedAt(long most) {
    Setter bounded = Objects.requireNonNull(setter);
    return new Parameter(
        names, getter, text -> bounded.prepare(Long.toString(Math.min(parseInteger(text), most))));
  }

  public Parameter alias(String alias) {
    return new Parameter(Stream.concat(names.stream(), Stream.of(alias)).toList(), getter, setter);
  }

  public String name() {
    return names.getFirst();
  }

  private static Parameter number(
      String name,
      ToLongFunction<String> parser,
      long least,
      long most,
      LongSupplier getter,
      LongConsumer setter) {
    return of(
        name,
        () -> Long.toString(getter.getAsLong()),
        text -> {
          long value = parser.applyAsLong(text);
          if (value < least || value > most) {
            throw new IllegalArgumentException(
                "argument must be between " + least + " and " + most + " inclusive");
          }
          return () -> setter.accept(value);
        });
  }

  private static long parseInteger(String text) {
    try {
      return Long.parseLong(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("argument couldn't be parsed into an integer", e);
    }
  }

  private static long parseBytes(String text) {
    Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
    if (!size.matches()) {
      throw new IllegalArgumentException("argument must be a memory value");
    }
    BigInteger bytes = new BigInteger(size.group(1));
    if (size.group(2) != null) {
      BigInteger base = BigInteger.valueOf(size.group(3).isEmpty() ? 1000 : 1024);
      bytes = bytes.multiply(base.pow("kmg".indexOf(size.group(2)) + 1));
    }
    return bytes.min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
  }
}
