package io.holdfast.chaos.history;

import java.util.Objects;

/**
 * One command on one key, as its client saw it. Values are numbers, and null is an absent key.
 *
 * @param value what a SET wrote, a GET returned, an INCR returned, or a DEL counted
 * @param end when the reply came, or {@link #NEVER}: the command may then take effect at any time
 *     after its start, or not at all
 */
public record Operation(Kind kind, Long value, long start, long end) {
  public static final long NEVER = Long.MAX_VALUE;

  public enum Kind {
    SET,
    GET,
    INCR,
    DEL
  }

  public boolean answered() {
    return end != NEVER;
  }

  /** Whether its reply is what it would get from a key that holds {@code before}. */
  boolean fits(Long before) {
    return !answered()
        || switch (kind) {
          case SET -> true;
          case GET -> Objects.equals(value, before);
          case INCR -> value.equals(apply(before));
          case DEL -> value == (before == null ? 0 : 1);
        };
  }

  Long apply(Long before) {
    return switch (kind) {
      case SET -> value;
      case GET -> before;
      case INCR -> Long.valueOf(before == null ? 1 : before + 1);
      case DEL -> null;
    };
  }

  @Override
  public String toString() {
    return "%-4s %-12s from %,d to %s"
        .formatted(kind, value, start, answered() ? "%,d".formatted(end) : "no reply");
  }
}
