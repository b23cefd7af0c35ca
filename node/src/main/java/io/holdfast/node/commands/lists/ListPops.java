package io.holdfast.node.commands.lists;

import static io.holdfast.node.command.Flag.BLOCKING;
import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.WRITE;
import static io.holdfast.node.commands.lists.ListCommands.list;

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
import io.holdfast.node.value.list.ListValue;

/** Taking elements from the ends of lists, with or without waiting for them. */
public final class ListPops {
  private static final Keys ALL_BUT_LAST = Keys.range(1, -2, 1);

  public static final Family FAMILY =
      new Family(
          "list",
          new Row("lpop", -2, Keys.FIRST, c -> pop(c, true), WRITE, FAST),
          new Row("rpop", -2, Keys.FIRST, c -> pop(c, false), WRITE, FAST),
          new Row("blpop", -3, ALL_BUT_LAST, c -> blockingPop(c, true), WRITE, BLOCKING),
          new Row("brpop", -3, ALL_BUT_LAST, c -> blockingPop(c, false), WRITE, BLOCKING),
          new Row("lmpop", -4, Keys.NONE.andCounted(1), ListPops::lmpop, WRITE),
          new Row("blmpop", -5, Keys.NONE.andCounted(2), ListPops::blmpop, WRITE, BLOCKING),
          new Row("lmove", 5, Keys.FROM_TO, ListPops::lmove, WRITE, DENYOOM),
          new Row("blmove", 6, Keys.FROM_TO, ListPops::blmove, WRITE, DENYOOM, BLOCKING),
          new Row("rpoplpush", 3, Keys.FROM_TO, c -> move(c, false, true), WRITE, DENYOOM),
          new Row(
              "brpoplpush",
              4,
              Keys.FROM_TO,
              c -> blockingMove(c, false, true),
              WRITE,
              DENYOOM,
              BLOCKING));

  private ListPops() {}

  private static void pop(Call call, boolean head) {
    Args args = call.args();
    if (args.count() > 3) {
      throw CommandException.arity(call.command());
    }
    boolean counted = args.count() == 3;
    long count = counted ? Ranges.count(args, 2) : 1;
    Entry entry = call.key(1);
    if (entry.exists()) {
      take(call, entry, head, count, counted);
    } else if (counted) {
      call.reply().nilArray();
    } else {
      call.reply().nil();
    }
  }

  private static void blockingPop(Call call, boolean head) {
    int last = call.args().count() - 1;
    int key = Blocking.await(call, 1, last - 1, Type.LIST, Blocking.timeout(call, last));
    if (key != Blocking.ASLEEP) {
      takeWithName(call, key, head, 1, false);
    }
  }

  private static void lmpop(Call call) {
    MultiPop pop = MultiPop.parse(call.args(), 1, "left", "right");
    takeWithName(call, pop.firstHolding(call, Type.LIST), pop.fromStart(), pop.count(), true);
  }

  private static void blmpop(Call call) {
    MultiPop pop = MultiPop.parse(call.args(), 2, "left", "right");
    int key = pop.await(call, Type.LIST);
    if (key != Blocking.ASLEEP) {
      takeWithName(call, key, pop.fromStart(), pop.count(), true);
    }
  }

  private static void takeWithName(Call call, int key, boolean head, long count, boolean asArray) {
    if (key == Blocking.NOTHING) {
      call.reply().nilArray();
      return;
    }
    Entry entry = call.key(key);
    call.reply().array(2);
    call.reply().bulk(entry.keyAddress(), entry.keyLength());
    take(call, entry, head, count, asArray);
    if (call.isLogging()) {
      Effects.log(call, head ? "LPOP" : "RPOP", entry, 1).bulkLong(count);
    }
  }

  /** Replies first, since a reply that is too long must leave the list as it was. */
  private static void take(Call call, Entry entry, boolean head, long most, boolean asArray) {
    ListValue list = list(call, entry);
    long count = Math.min(most, list.size());
    if (asArray) {
      call.reply().array(count);
    }
    if (count > 0) {
      ListCommands.write(call, list, head ? 0 : list.size() - 1, count, head);
      Origin origin = head ? Origin.HEAD : Origin.TAIL;
      call.engine()
          .shardState()
          .popsInDoubt()
          .keep(call, entry, origin, pop -> copy(call, list, head, count, pop));
      list.drop(head, count);
      call.notifyRemoval(Notice.LIST, head ? "lpop" : "rpop", entry);
    }
  }

  private static void copy(
      Call call, ListValue list, boolean head, long count, PoppedElements pop) {
    long innermost = head ? count - 1 : list.size() - count;
    for (long i = 0; i < count; i++) {
      ListCommands.visit(call, list, i, innermost, !head);
      pop.add(list.address(), list.length());
    }
  }

  private static void lmove(Call call) {
    move(call, isLeft(call.args(), 3), isLeft(call.args(), 4));
  }

  private static void blmove(Call call) {
    blockingMove(call, isLeft(call.args(), 3), isLeft(call.args(), 4));
  }

  /** With one source there is no choice to log: a replica does the same, and never waits. */
  private static void blockingMove(Call call, boolean fromHead, boolean toHead) {
    long timeout = Blocking.timeout(call, call.args().count() - 1);
    int key = Blocking.await(call, 1, 1, Type.LIST, timeout);
    if (key == Blocking.NOTHING && !call.isNested()) {
      call.reply().nilArray();
    } else if (key != Blocking.ASLEEP) {
      move(call, fromHead, toHead);
    }
  }

  private static void move(Call call, boolean fromHead, boolean toHead) {
    Entry source = call.key(1);
    ListValue list = list(call, source);
    if (!source.exists()) {
      call.reply().nil();
      return;
    }
    Entry target = call.key(2);
    target.holds(Type.LIST);
    ListCommands.write(call, list, fromHead ? 0 : list.size() - 1, 1, true);
    int length = list.length();
    // The element is pushed from its copy in the reply, since the two lists may be one.
    long copy = call.reply().lastBytes(length);
    if (list.size() == 1 && source.isSameKey(target)) {
      source.modified(); // Popping would delete the key, and its expiry with it.
    } else {
      list.drop(fromHead, 1);
      list(call, target).push(toHead, copy, length);
    }
    call.notify(Notice.LIST, toHead ? "lpush" : "rpush", target);
    call.notifyRemoval(Notice.LIST, fromHead ? "lpop" : "rpop", source);
  }

  private static boolean isLeft(Args args, int i) {
    if (!args.is(i, "left") && !args.is(i, "right")) {
      throw CommandException.syntax();
    }
    return args.is(i, "left");
  }
}
