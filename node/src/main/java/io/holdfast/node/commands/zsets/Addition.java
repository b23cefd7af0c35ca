package io.holdfast.node.commands.zsets;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.value.zset.SortedSetValue;

/** ZADD and ZINCRBY. The options are bits, so that a run makes no garbage. */
final class Addition {
  private static final String[] OPTIONS = {"nx", "xx", "gt", "lt", "ch", "incr"};
  private static final int NX = 1;
  private static final int XX = 1 << 1;
  private static final int GT = 1 << 2;
  private static final int LT = 1 << 3;
  private static final int CH = 1 << 4;
  private static final int INCR = 1 << 5;

  private Addition() {}

  static void zadd(Call call) {
    run(call, 0);
  }

  static void zincrby(Call call) {
    run(call, INCR);
  }

  private static void run(Call call, int implied) {
    Args args = call.args();
    int options = implied;
    int first = 2;
    for (int option; first < args.count() && (option = option(args, first)) != 0; first++) {
      options |= option;
    }
    check(options, args.count() - first);
    double firstScore = args.real(first);
    for (int i = first + 2; i < args.count(); i += 2) {
      args.real(i); // Every score must be good before any is used.
    }
    Entry entry = call.key(1);
    SortedSetValue set = SortedSets.set(call, entry);
    long sizeBefore = set.size();
    long changed = 0;
    double score = Double.NaN;
    for (int i = first; i < args.count(); i += 2) {
      double old = SortedSets.find(set, args, i + 1);
      score = newScore(options, old, i == first ? firstScore : args.real(i));
      if (!Double.isNaN(score) && score != old) {
        put(set, args, i + 1, score, Double.isNaN(old));
        changed++;
      }
      call.step();
    }
    if (changed > 0) {
      call.notify(Notice.ZSET, has(options, INCR) ? "zincr" : "zadd", entry);
    }
    if (has(options, INCR)) {
      MemberCommands.scoreOrNil(call.reply(), score);
    } else {
      call.reply().integer(has(options, CH) ? changed : set.size() - sizeBefore);
    }
  }

  private static void put(SortedSetValue set, Args args, int i, double score, boolean isNew) {
    if (isNew) {
      set.add(args.address(i), args.length(i), args.hash(i), score);
    } else {
      set.rescoreFound(args.address(i), args.length(i), score);
    }
  }

  /** The old score is NaN for a new member, and the result is NaN if the options leave it out. */
  private static double newScore(int options, double old, double given) {
    if (Double.isNaN(old)) {
      return has(options, XX) ? Double.NaN : given;
    }
    if (has(options, NX)) {
      return Double.NaN;
    }
    double score = has(options, INCR) ? old + given : given;
    if (Double.isNaN(score)) {
      throw CommandException.error("resulting score is not a number (NaN)");
    }
    boolean refused = (has(options, GT) && score <= old) || (has(options, LT) && score >= old);
    return refused ? Double.NaN : score;
  }

  private static int option(Args args, int i) {
    if (args.length(i) == 0 || Mem.getByte(args.address(i)) < 'A') {
      return 0; // Nearly always a score.
    }
    for (int bit = 0; bit < OPTIONS.length; bit++) {
      if (args.is(i, OPTIONS[bit])) {
        return 1 << bit;
      }
    }
    return 0;
  }

  private static void check(int options, int words) {
    if (words == 0 || words % 2 != 0) {
      throw CommandException.syntax();
    }
    if (has(options, NX) && has(options, XX)) {
      throw CommandException.error("XX and NX options at the same time are not compatible");
    }
    if (Integer.bitCount(options & (NX | GT | LT)) > 1) {
      throw CommandException.error("GT, LT, and/or NX options at the same time are not compatible");
    }
    if (has(options, INCR) && words > 2) {
      throw CommandException.error("INCR option supports a single increment-element pair");
    }
  }

  private static boolean has(int options, int option) {
    return (options & option) != 0;
  }
}
