package io.holdfast.node.commands;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.store.Entry;

/** NX, XX, GT and LT, as a set of bits: when EXPIRE and HEXPIRE may change an expiry. */
public final class ExpiryConditions {
  private static final int NX = 1;
  private static final int XX = 2;
  private static final int GT = 4;
  private static final int LT = 8;

  private ExpiryConditions() {}

  /** Reads the arguments from {@code first} up to but not including {@code end}. */
  public static int parse(Args args, int first, int end) {
    int conditions = 0;
    for (int i = first; i < end; i++) {
      if (args.is(i, "nx")) {
        conditions |= NX;
      } else if (args.is(i, "xx")) {
        conditions |= XX;
      } else if (args.is(i, "gt")) {
        conditions |= GT;
      } else if (args.is(i, "lt")) {
        conditions |= LT;
      } else {
        throw CommandException.error("Unsupported option " + args.excerpt(i));
      }
    }
    if ((conditions & NX) != 0 && conditions != NX) {
      throw CommandException.error(
          "NX and XX, GT or LT options at the same time are not compatible");
    }
    if ((conditions & GT) != 0 && (conditions & LT) != 0) {
      throw CommandException.error("GT and LT options at the same time are not compatible");
    }
    return conditions;
  }

  public static boolean allow(int conditions, long current, long deadline) {
    int unmet =
        current == Entry.NEVER
            ? XX | GT
            : NX | (deadline <= current ? GT : 0) | (deadline >= current ? LT : 0);
    return (conditions & unmet) == 0;
  }
}
