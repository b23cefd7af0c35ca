package io.holdfast.protocol.cluster;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * What {@link ClusterMap#settings} may hold. The sentinels act on {@link #LOSSY_FAILOVER}; each of
 * the others is the {@code CONFIG} parameter of that name on every node.
 */
public enum ClusterSetting {
  LOSSY_FAILOVER(word("yes|no", "yes or no")),
  DURABILITY(word("memory|log|flush", "memory, log or flush")),
  MIN_REPLICAS_TO_WRITE(number(0, Integer.MAX_VALUE)),
  /** In bytes. Only {@code holdfast set} shares it: see {@link #followsConfigSet}. */
  MAXMEMORY(number(0, Long.MAX_VALUE)),
  MAXMEMORY_POLICY(
      word(
          "(allkeys|volatile)-(lru|lfu|random)|volatile-ttl|noeviction",
          "allkeys-lru, -lfu or -random, volatile-lru, -lfu, -random or -ttl, or noeviction")),
  NOTIFY_KEYSPACE_EVENTS(
      value -> matching(value, "[Ag$lshzxetdnmKE]{0,4096}", "made of the letters Ag$lshzxetdnmKE")),
  SLOWLOG_LOG_SLOWER_THAN(number(-1, Long.MAX_VALUE)),
  SLOWLOG_MAX_LEN(capacity(ClusterSetting.LONGEST_SLOWLOG)),
  BUSY_REPLY_THRESHOLD(number(0, Long.MAX_VALUE));

  /** An entry takes up to 6 kB of a node's heap. */
  public static final int LONGEST_SLOWLOG = 16_384;

  /** The purpose of the link on which a node sends a sentinel an {@link Order}. */
  public static final String LINK = "configure";

  /** Settings to change, by name. */
  public record Order(Map<String, String> settings) {}

  /** The answer to an {@link Order}: all the settings, as of a map in which it has been done. */
  public record Receipt(long mapVersion, Map<String, String> settings) {}

  @SuppressWarnings("ImmutableEnumChecker") // Pure functions.
  private final UnaryOperator<String> check;

  ClusterSetting(UnaryOperator<String> check) {
    this.check = check;
  }

  /** Finds a setting by its name in any letter case. */
  public static Optional<ClusterSetting> named(String name) {
    return Arrays.stream(values()).filter(s -> s.toString().equalsIgnoreCase(name)).findAny();
  }

  public static String names() {
    return Arrays.stream(values()).map(String::valueOf).collect(Collectors.joining(", "));
  }

  /**
   * Returns the value as the map holds it.
   *
   * @throws IllegalArgumentException with one line that says what it must be
   */
  public String checked(String value) {
    try {
      return check.apply(value);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(this + " must be " + e.getMessage(), e);
    }
  }

  /** Whether {@code CONFIG SET} changes it for the whole cluster, and so a backup holds it. */
  public boolean followsConfigSet() {
    return this != MAXMEMORY;
  }

  /** The {@link FormatLevel} at which every node honours this value. */
  public int since(String value) {
    boolean isNew =
        switch (this) {
          case DURABILITY -> !value.equals("memory");
          case MAXMEMORY -> true;
          case MIN_REPLICAS_TO_WRITE -> !value.equals("0");
          case NOTIFY_KEYSPACE_EVENTS -> value.contains("n") || value.contains("m");
          default -> false;
        };
    return isNew ? FormatLevel.SECOND : FormatLevel.FIRST;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static UnaryOperator<String> word(String pattern, String expected) {
    return value -> matching(value.toLowerCase(Locale.ROOT), pattern, expected);
  }

  private static String matching(String value, String pattern, String expected) {
    if (!value.matches(pattern)) {
      throw new IllegalArgumentException(expected);
    }
    return value;
  }

  /** Asking for more than {@code most} gets that much. */
  private static UnaryOperator<String> capacity(long most) {
    UnaryOperator<String> whole = number(0, Long.MAX_VALUE);
    return value -> Long.toString(Math.min(Long.parseLong(whole.apply(value)), most));
  }

  private static UnaryOperator<String> number(long least, long most) {
    String expected = "a whole number from " + least + (most < Long.MAX_VALUE ? " to " + most : "");
    return value -> {
      long number;
      try {
        number = Long.parseLong(value);
      } catch (NumberFormatException e) {
        throw new IllegalArgumentException(expected, e);
      }
      if (number < least || number > most) {
        throw new IllegalArgumentException(expected);
      }
      return Long.toString(number);
    };
  }
}
