package io.holdfast.ops.config;

import io.holdfast.protocol.Address;
import java.math.BigDecimal;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.TypeConversionException;

/** Reads values as people type them, the same way from a flag, a variable or a file. */
public final class Values {
  private static final Pattern QUANTITY =
      Pattern.compile("(\\d{1,19}(?:\\.\\d{1,9})?|\\.\\d{1,9})\\h*([a-z]*)");

  private static final Map<Class<?>, Function<String, ?>> READERS =
      Map.ofEntries(
          reader(String.class, text -> text),
          reader(Clearable.class, Clearable::of),
          reader(Path.class, Values::path),
          reader(boolean.class, Values::truth),
          reader(int.class, text -> (int) whole(text, 0, Integer.MAX_VALUE)),
          reader(Integer.class, text -> (int) whole(text, 0, Integer.MAX_VALUE)),
          reader(Long.class, text -> whole(text, 0, Long.MAX_VALUE)),
          reader(Port.class, Values::port),
          reader(Size.class, Values::size),
          reader(Duration.class, Values::duration),
          reader(Address.class, Values::address),
          reader(Addresses.class, Values::addresses));

  private Values() {}

  private static Map.Entry<Class<?>, Function<String, ?>> reader(
      Class<?> type, Function<String, ?> reader) {
    return Map.entry(type, reader);
  }

  /** Makes {@code command} and the verbs it has read their flags this way. */
  public static void register(CommandLine command) {
    READERS.keySet().forEach(type -> register(command, type));
    command.getSubcommands().values().stream()
        .flatMap(verb -> verb.getCommandSpec().options().stream())
        .filter(option -> option.type().isEnum())
        .forEach(option -> register(command, option.type()));
  }

  @SuppressWarnings("unchecked") // Class.cast refuses the boxes of primitive types.
  private static <T> void register(CommandLine command, Class<T> type) {
    command.registerConverter(type, text -> (T) parse(type, text));
  }

  /** Throws {@link TypeConversionException}, saying what would do, if the text will not. */
  static Object parse(Class<?> type, String typed) {
    String text = typed.strip();
    if (text.isEmpty() && type != Clearable.class) {
      throw new TypeConversionException("the value is missing");
    }
    if (type.isEnum()) {
      return choice(type.getEnumConstants(), text);
    }
    Function<String, ?> reader = READERS.get(type);
    if (reader == null) {
      throw new IllegalStateException("no reader for settings of " + type);
    }
    return reader.apply(text);
  }

  private static Object choice(Object[] choices, String text) {
    List<String> names = Stream.of(choices).map(c -> lower(c.toString())).toList();
    if (!names.contains(lower(text))) {
      throw bad(text, "one of " + String.join(", ", names));
    }
    return choices[names.indexOf(lower(text))];
  }

  /** No shell reads a file or a flag's {@code =value}, so a leading {@code ~} is ours to expand. */
  public static Path path(String text) {
    try {
      return Path.of(
          text.startsWith("~/") ? System.getProperty("user.home") + text.substring(1) : text);
    } catch (InvalidPathException e) {
      throw bad(text, "a path");
    }
  }

  /** In valkey.conf, 0 closes the port in clear beside one with TLS. */
  private static Port port(String text) {
    if (text.equals("0")) {
      throw new TypeConversionException(
          "0 cannot turn a port off; with --tls-cert-file it speaks only TLS");
    }
    return new Port((int) whole(text, 1, Port.MAX));
  }

  private static boolean truth(String text) {
    return switch (lower(text)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw bad(text, "true or false");
    };
  }

  private static long whole(String text, long least, long most) {
    if (text.matches("\\d{1,18}")) {
      long number = Long.parseLong(text);
      if (number >= least && number <= most) {
        return number;
      }
    }
    throw bad(
        text, "a whole number from " + least + (most < Integer.MAX_VALUE ? " to " + most : " up"));
  }

  /** As in redis.conf, {@code 1g} is 10^9 and {@code 1gb} is 2^30. */
  public static Size size(String text) {
    Function<String, Long> units =
        unit -> {
          if (unit.matches("|b|bytes?")) {
            return 1L;
          }
          int power = "kmgt".indexOf(unit.charAt(0)) + 1;
          return unit.matches("[kmgt](b|i|ib)?")
              ? Math.powExact(unit.length() == 1 ? 1000L : 1024L, power)
              : 0;
        };
    return new Size(quantity(text, units, "a size such as 512mb or 1.5gb"));
  }

  private static Duration duration(String text) {
    Function<String, Long> units =
        unit ->
            switch (unit) {
              case "ms", "msec", "millis", "millisecond", "milliseconds" -> 1L;
              case "s", "sec", "secs", "second", "seconds" -> 1000L;
              case "m", "min", "mins", "minute", "minutes" -> 60_000L;
              case "h", "hr", "hour", "hours" -> 3_600_000L;
              default -> 0L;
            };
    return Duration.ofMillis(quantity(text, units, "a time with its unit, such as 500ms or 2s"));
  }

  /** A number times its unit. {@code units} gives 0 for a unit it does not know. */
  private static long quantity(String text, Function<String, Long> units, String expected) {
    Matcher parts = QUANTITY.matcher(lower(text));
    long unit = parts.matches() ? units.apply(parts.group(2)) : 0;
    if (unit == 0) {
      throw bad(text, expected);
    }
    var amount = new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(unit)).toBigInteger();
    if (amount.bitLength() >= Long.SIZE - 1) {
      throw new TypeConversionException("'" + text + "' is too large");
    }
    return amount.longValue();
  }

  private static Address address(String text) {
    try {
      return Address.parse(text);
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException(e.getMessage());
    }
  }

  private static Addresses addresses(String text) {
    List<Address> list =
        Arrays.stream(text.split("[,\\s]+"))
            .filter(item -> !item.isEmpty())
            .map(Values::address)
            .toList();
    if (list.isEmpty() || list.stream().distinct().count() < list.size()) {
      throw bad(text, "a list of different addresses, such as a:26379,b:26379,c:26379");
    }
    return new Addresses(list);
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  private static TypeConversionException bad(String text, String expected) {
    return new TypeConversionException("'" + text + "' is not " + expected);
  }
}
