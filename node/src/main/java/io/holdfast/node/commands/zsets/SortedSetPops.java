package io.holdfast.node.commands.zsets;

import static io.holdfast.node.command.Flag.BLOCKING;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Blocking;
import io.holdfast.node.commands.Effects;
import io.holdfast.node.commands.MultiPop;
import io.holdfast.node.commands.Ranges;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.PoppedElements;
import io.holdfast.node.exec.PoppedElements.Origin;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.zset.Rows;
import io.holdfast.node.value.zset.SortedSetValue;

/** Taking the lowest or highest members, with or without waiting for them. */
public final class SortedSetPops {
  private static final Keys ALL_BUT_LAST = Keys.range(1, -2, 1);

  public static final Family FAMILY =
      new Family(
          SortedSets.GROUP,
          new Row("zpopmin", -2, Keys.FIRST, c -> pop(c, true), WRITE, FAST),
          new Row("zpopmax", -2, Keys.FIRST, c -> pop(c, false), WRITE, FAST),
          new Row("bzpopmin", -3, ALL_BUT_LAST, c -> await(c, true), WRITE, BLOCKING, FAST),
          new Row("bzpopmax", -3, ALL_BUT_LAST, c -> await(c, false), WRITE, BLOCKING, FAST),
          new Row("zmpop", -4, Keys.NONE.andCounted(1), SortedSetPops::zmpop, WRITE),
          new Row("bzmpop", -5, Keys.NONE.andCounted(2), SortedSetPops::bzmpop, WRITE, BLOCKING));

  private SortedSetPops() {}

  private static void pop(Call call, boolean lowest) {
    Args args = call.args();
    if (args.count() > 3) {
      throw CommandException.syntax();
    }
    boolean counted = args.count() == 3;
    long count = counted ? Ranges.count(args, 2) : 1;
    take(call, call.key(1), lowest, count, counted ? Layout.of(call, true) : Layout.FLAT);
  }

  private static void await(Call call, boolean lowest) {
    int last = call.args().count() - 1;
    int key = Blocking.await(call, 1, last - 1, Type.ZSET, Blocking.timeout(call, last));
    if (key == Blocking.NOTHING) {
      call.reply().nilArray();
    } else if (key != Blocking.ASLEEP) {
      Entry entry = call.key(key);
      SortedSetValue set = SortedSets.set(call, entry);
      call.reply().array(3);
      call.reply().bulk(entry.keyAddress(), entry.keyLength());
      Layout.FLAT.one(call.reply(), set.read(lowest ? 0 : set.size() - 1, 1), 0);
      drop(call, entry, set, lowest, 1);
      log(call, entry, lowest, 1);
    }
  }

  private static void zmpop(Call call) {
    MultiPop pop = MultiPop.parse(call.args(), 1, "min", "max");
    takeWithName(call, pop.firstHolding(call, Type.ZSET), pop);
  }

  private static void bzmpop(Call call) {
    MultiPop pop = MultiPop.parse(call.args(), 2, "min", "max");
    int key = pop.await(call, Type.ZSET);
    if (key != Blocking.ASLEEP) {
      takeWithName(call, key, pop);
    }
  }

  private static void takeWithName(Call call, int key, MultiPop pop) {
    if (key == Blocking.NOTHING) {
      call.reply().nilArray();
      return;
    }
    Entry entry = call.key(key);
    call.reply().array(2);
    call.reply().bulk(entry.keyAddress(), entry.keyLength());
    take(call, entry, pop.fromStart(), pop.count(), Layout.PAIRS);
    log(call, entry, pop.fromStart(), pop.count());
  }

  /** Replies first, since a reply that is too long must leave the set as it was. */
  private static void take(Call call, Entry entry, boolean lowest, long most, Layout layout) {
    SortedSetValue set = SortedSets.set(call, entry);
    long count = Math.min(most, set.size());
    layout.array(call, set, lowest ? 0 : set.size() - count, count, !lowest);
    if (count > 0) {
      drop(call, entry, set, lowest, count);
    }
  }

  private static void drop(Call call, Entry entry, SortedSetValue set, boolean lowest, long count) {
    long first = lowest ? 0 : set.size() - count;
    call.engine()
        .shardState()
        .popsInDoubt()
        .keep(call, entry, Origin.SORTED, pop -> copy(call, set, first, count, pop));
    SortedSets.removeRange(call, set, first, count);
    call.notifyRemoval(Notice.ZSET, lowest ? "zpopmin" : "zpopmax", entry);
  }

  private static void copy(
      Call call, SortedSetValue set, long first, long count, PoppedElements pop) {
    for (long done = 0; done < count; ) {
      Rows rows = set.readNext(first, count, done, false);
      for (int i = 0; i < rows.size(); i++) {
        pop.add(rows.score(i), rows.address(i), rows.length(i));
        call.step();
      }
      done += rows.size();
    }
  }

  private static void log(Call call, Entry entry, boolean lowest, long count) {
    if (call.isLogging()) {
      Effects.log(call, lowest ? "ZPOPMIN" : "ZPOPMAX", entry, 1).bulkLong(count);
    }
  }
}
