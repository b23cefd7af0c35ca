package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;

import java.util.List;

/**
 * A step of {@code BITFIELD}. A type is signed or unsigned and has a width: {@code i16}, {@code
 * u4}. Offsets are in bits.
 */
public final class BitField {
  /** What happens to a result that its type cannot hold. */
  public enum Overflow {
    /** It wraps around, which is the default. */
    WRAP,
    /** It stops at the type's limit. */
    SAT,
    /** Nothing is changed, and the result is null. */
    FAIL
  }

  private final List<Object> words;

  private BitField(Object... words) {
    this.words = List.of(words);
  }

  /** Reads an integer. */
  public static BitField get(String type, long offset) {
    return new BitField("GET", type, offset);
  }

  /** Sets an integer, and gives the old one. */
  public static BitField set(String type, long offset, long value) {
    return new BitField("SET", type, offset, value);
  }

  /** Adds to an integer, and gives the result. */
  public static BitField incrBy(String type, long offset, long amount) {
    return new BitField("INCRBY", type, offset, amount);
  }

  /** Sets the rule for the steps that follow. */
  public static BitField overflow(Overflow rule) {
    return new BitField("OVERFLOW", rule);
  }

  static Command command(String key, List<BitField> steps) {
    boolean onlyReads = steps.stream().allMatch(step -> step.words.get(0).equals("GET"));
    return (onlyReads ? read("BITFIELD_RO") : write("BITFIELD"))
        .key(key)
        .each(steps, (command, step) -> command.words(step.words));
  }
}
