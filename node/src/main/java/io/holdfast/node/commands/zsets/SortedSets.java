package io.holdfast.node.commands.zsets;

import io.holdfast.node.command.Args;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Local;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.store.Entry;
import io.holdfast.node.value.zset.Combiner;
import io.holdfast.node.value.zset.Draft;
import io.holdfast.node.value.zset.Pace;
import io.holdfast.node.value.zset.SortedSetValue;

/** What all the sorted-set commands share. */
final class SortedSets {
  static final String GROUP = "sorted-set";

  private static final Local<SortedSetValue> VIEW = new Local<>(SortedSetValue::new);
  private static final Local<Combiner> COMBINER = new Local<>(Combiner::new);

  /** A few milliseconds of work. */
  private static final int REMOVALS_PER_BREATH = 1 << 14;

  private SortedSets() {}

  static SortedSetValue set(Call call, Entry entry) {
    return call.local(VIEW).at(entry);
  }

  static Combiner combiner(Call call) {
    return call.local(COMBINER);
  }

  static Pace pace(Call call) {
    return new Pace(call.keyspace(), call::breathe);
  }

  /** Returns the score of the member that argument {@code i} names, or NaN. */
  static double find(SortedSetValue set, Args args, int i) {
    return set.find(args.address(i), args.length(i), args.hash(i));
  }

  static void removeRange(Call call, SortedSetValue set, long first, long count) {
    long left = count;
    for (; left > REMOVALS_PER_BREATH && left < set.size(); left -= REMOVALS_PER_BREATH) {
      set.removeRange(first, REMOVALS_PER_BREATH);
      call.breathe();
    }
    set.removeRange(first, left);
  }

  /** Stores a result at the key that it was drafted beside, and replies with its size. */
  static void store(Call call, Entry target, Draft result) {
    call.reply().integer(result.size());
    if (result.size() > 0) {
      result.store();
      call.notify(Notice.ZSET, call.command().name(), target);
    } else if (target.delete()) {
      call.notify(Notice.GENERIC, "del", target);
    }
  }
}
