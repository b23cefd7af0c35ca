package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;

import io.holdfast.protocol.resp.Resp;
import org.jspecify.annotations.Nullable;

/**
 * A part of a sorted set. It includes both ends unless told otherwise. Each method returns a
 * changed copy.
 */
public final class Range {
  private enum Kind {
    RANK,
    SCORE,
    LEX
  }

  private final Kind kind;
  private final String min;
  private final String max;
  private final boolean reversed;
  private final Words limit;

  private Range(Kind kind, String min, String max, boolean reversed, Words limit) {
    this.kind = kind;
    this.min = min;
    this.max = max;
    this.reversed = reversed;
    this.limit = limit;
  }

  /** The members between two ranks; negative ones count from the far end. */
  public static Range byRank(long first, long last) {
    return new Range(Kind.RANK, Long.toString(first), Long.toString(last), false, Words.of());
  }

  /** The members between two scores, which may be infinite. */
  public static Range byScore(double min, double max) {
    return new Range(
        Kind.SCORE, new Resp.Real(min).asText(), new Resp.Real(max).asText(), false, Words.of());
  }

  /**
   * The members between two names, in a set whose scores are all equal. Null leaves an end open.
   */
  public static Range byLex(@Nullable String min, @Nullable String max) {
    return new Range(
        Kind.LEX, min == null ? "-" : "[" + min, max == null ? "+" : "[" + max, false, Words.of());
  }

  /** Leaves out the lowest score or name. */
  public Range excludingMin() {
    return new Range(kind, excluding(min), max, reversed, limit);
  }

  /** Leaves out the highest score or name. */
  public Range excludingMax() {
    return new Range(kind, min, excluding(max), reversed, limit);
  }

  /** Goes from the highest member down, and counts ranks from there. */
  public Range reversed() {
    return new Range(kind, min, max, !reversed, limit);
  }

  /** Skips {@code offset} members of a range of scores or names, and keeps up to {@code count}. */
  public Range limit(long offset, long count) {
    return new Range(kind, min, max, reversed, Words.of("LIMIT", offset, count));
  }

  private String excluding(String end) {
    return switch (kind) {
      case RANK -> throw new IllegalArgumentException("a range of ranks includes both ends");
      case SCORE -> end.startsWith("(") ? end : "(" + end;
      case LEX -> end.startsWith("[") ? "(" + end.substring(1) : end;
    };
  }

  void addTo(Command command) {
    boolean swapped = reversed && kind != Kind.RANK;
    command.arg(swapped ? max : min).arg(swapped ? min : max);
    command.argIf(kind != Kind.RANK, "BY" + kind).argIf(reversed, "REV").words(limit.list());
  }

  Command counting(String key) {
    if (kind == Kind.RANK) {
      throw new IllegalArgumentException("zcount takes a range of scores or names");
    }
    return whole(read(kind == Kind.LEX ? "ZLEXCOUNT" : "ZCOUNT"), key);
  }

  Command removing(String key) {
    return whole(write("ZREMRANGEBY" + kind), key);
  }

  private Command whole(Command command, String key) {
    if (reversed || !limit.list().isEmpty()) {
      throw new IllegalArgumentException(command.name() + " takes no reversed or limited range");
    }
    return command.key(key).arg(min).arg(max);
  }
}
