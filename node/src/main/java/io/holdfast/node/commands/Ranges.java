package io.holdfast.node.commands;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;

/** The counts and index ranges that commands on collections take. */
public final class Ranges {
  private Ranges() {}

  /** Reads an integer of at least {@code least}. Any other word gets this one error. */
  public static long atLeast(Args args, int i, long least, String error) {
    if (!args.isInteger(i) || args.integer(i) < least) {
      throw CommandException.error(error);
    }
    return args.integer(i);
  }

  /** Reads how many elements to pop. */
  public static long count(Args args, int i) {
    return atLeast(args, i, 0, "value is out of range, must be positive");
  }

  /** Reads an integer whose sign is an option, and which must therefore have a magnitude. */
  public static long signed(Args args, int i) {
    long value = args.integer(i);
    if (value == Long.MIN_VALUE) {
      throw CommandException.error(
          "value is out of range, value must between "
              + -Long.MAX_VALUE
              + " and "
              + Long.MAX_VALUE);
    }
    return value;
  }

  /** Where a range starts, given that a negative index counts from the end. */
  public static long first(long start, long size) {
    return start < 0 ? Math.max(0, start + size) : start;
  }

  /** How many elements lie from {@code start} to {@code stop}, both included. */
  public static long length(long start, long stop, long size) {
    long first = first(start, size);
    long last = stop < 0 ? stop + size : Math.min(stop, size - 1);
    return last < first ? 0 : last - first + 1;
  }
}
