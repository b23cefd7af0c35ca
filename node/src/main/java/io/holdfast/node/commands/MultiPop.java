package io.holdfast.node.commands;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.exec.Call;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;

/**
 * The arguments of LMPOP, ZMPOP and their blocking forms: {@code numkeys key... end [COUNT n]}.
 *
 * @param fromStart whether the end named was the first of the two
 */
public record MultiPop(int firstKey, int lastKey, boolean fromStart, long count) {
  /** Reads from the position of {@code numkeys} on. The ends' names are in lower case. */
  public static MultiPop parse(Args args, int position, String start, String end) {
    long keys = Ranges.atLeast(args, position, 1, "numkeys should be greater than 0");
    if (keys >= args.count() - position - 1) {
      throw CommandException.syntax();
    }
    int where = position + (int) keys + 1;
    if (!args.is(where, start) && !args.is(where, end)) {
      throw CommandException.syntax();
    }
    long count = 0;
    for (int i = where + 1; i < args.count(); i += 2) {
      if (count != 0 || !args.is(i, "count") || i + 1 == args.count()) {
        throw CommandException.syntax();
      }
      count = Ranges.atLeast(args, i + 1, 1, "count should be greater than 0");
    }
    return new MultiPop(position + 1, where - 1, args.is(where, start), Math.max(1, count));
  }

  /** As {@link Blocking#await}, for the blocking forms, whose timeout comes first. */
  public int await(Call call, Type type) {
    return Blocking.await(call, firstKey, lastKey, type, Blocking.timeout(call, 1));
  }

  /** The position of the first key that exists, or {@link Blocking#NOTHING}. */
  public int firstHolding(Call call, Type type) {
    for (int i = firstKey; i <= lastKey; i++) {
      try (Entry entry = call.peek(i)) {
        if (entry.holds(type)) {
          return i;
        }
      }
    }
    return Blocking.NOTHING;
  }
}
