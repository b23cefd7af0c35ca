package io.holdfast.node.commands.zsets;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.text.Doubles;
import io.holdfast.node.value.zset.SortedSetValue;

/** What the two ends of a range are given in. Each turns its ends into ranks. */
enum Scale {
  RANK {
    @Override
    void check(Args args, int end) {
      args.integer(end);
    }

    @Override
    long boundary(SortedSetValue set, Args args, int end, boolean upper) {
      long index = args.integer(end);
      long rank = index < 0 ? index + set.size() : Math.min(index, set.size());
      return Math.clamp(upper ? rank + 1 : rank, 0, set.size());
    }
  },

  SCORE {
    @Override
    void check(Args args, int end) {
      if (Double.isNaN(score(args, end))) {
        throw CommandException.error("min or max is not a float");
      }
    }

    @Override
    long boundary(SortedSetValue set, Args args, int end, boolean upper) {
      return set.countBelow(score(args, end), upper != (first(args, end) == '('));
    }
  },

  LEX {
    @Override
    void check(Args args, int end) {
      int kind = first(args, end);
      // Redis reads these as C strings.
      boolean alone =
          args.length(end) == 1 || (kind != 0 && Mem.getByte(args.address(end) + 1) == 0);
      if (kind != '(' && kind != '[' && !(alone && (kind == '+' || kind == '-'))) {
        throw CommandException.error("min or max not valid string range item");
      }
    }

    @Override
    long boundary(SortedSetValue set, Args args, int end, boolean upper) {
      int kind = first(args, end);
      return switch (kind) {
        case '-' -> 0;
        case '+' -> set.size();
        default ->
            set.countBelow(args.address(end) + 1, args.length(end) - 1, upper != (kind == '('));
      };
    }
  };

  /** Refuses an argument that cannot be the end of a range. */
  abstract void check(Args args, int end);

  /** The rank at which a range starts, or if {@code upper}, the first rank after it. */
  abstract long boundary(SortedSetValue set, Args args, int end, boolean upper);

  private static double score(Args args, int end) {
    int skipped = first(args, end) == '(' ? 1 : 0;
    return Doubles.parseLoosely(args.address(end) + skipped, args.length(end) - skipped);
  }

  private static int first(Args args, int i) {
    return args.length(i) == 0 ? 0 : Mem.getUnsignedByte(args.address(i));
  }
}
