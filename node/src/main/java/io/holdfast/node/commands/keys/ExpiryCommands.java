package io.holdfast.node.commands.keys;

import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Deadline;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;

/** Setting, reading and removing a key's time to live. */
public final class ExpiryCommands {
  public static final Family FAMILY =
      new Family(
          "generic",
          setter("expire", Deadline.EX),
          setter("pexpire", Deadline.PX),
          setter("expireat", Deadline.EXAT),
          setter("pexpireat", Deadline.PXAT),
          getter("ttl", Deadline.EX),
          getter("pttl", Deadline.PX),
          getter("expiretime", Deadline.EXAT),
          getter("pexpiretime", Deadline.PXAT),
          new Row(
              "persist",
              2,
              Keys.TARGET,
              call -> call.reply().integer(persist(call, call.key(1))),
              WRITE,
              FAST));

  private static final int NX = 1;
  private static final int XX = 2;
  private static final int GT = 4;
  private static final int LT = 8;

  private ExpiryCommands() {}

  /** Gives an existing key a deadline, or deletes it if that has come. */
  public static void expireAt(Call call, Entry entry, long deadline) {
    if (deadline <= call.now()) {
      entry.delete();
      call.notify(Notice.GENERIC, "del", entry);
    } else {
      entry.setExpiry(deadline);
      call.notify(Notice.GENERIC, "expire", entry);
    }
  }

  /** Returns whether the key had a deadline to remove. */
  public static boolean persist(Call call, Entry entry) {
    if (!entry.exists() || entry.expiry() == Entry.NEVER) {
      return false;
    }
    entry.setExpiry(Entry.NEVER);
    call.notify(Notice.GENERIC, "persist", entry);
    return true;
  }

  private static Command setter(String name, Deadline form) {
    return new Row(name, -3, Keys.TARGET, call -> expire(call, form), WRITE, FAST);
  }

  private static Command getter(String name, Deadline form) {
    return new Row(name, 2, Keys.FIRST, call -> ttl(call, form), READONLY, FAST);
  }

  private static void expire(Call call, Deadline form) {
    int conditions = conditions(call.args());
    long deadline = form.read(call, 2);
    Entry entry = call.key(1);
    boolean allowed = entry.exists() && (conditions & unmet(entry.expiry(), deadline)) == 0;
    if (allowed) {
      expireAt(call, entry, deadline);
    }
    call.reply().integer(allowed);
  }

  private static int unmet(long current, long deadline) {
    if (current == Entry.NEVER) {
      return XX | GT;
    }
    return NX | (deadline <= current ? GT : 0) | (deadline >= current ? LT : 0);
  }

  private static int conditions(Args args) {
    int conditions = 0;
    for (int i = 3; i < args.count(); i++) {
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

  private static void ttl(Call call, Deadline form) {
    Entry entry = call.peek(1);
    if (!entry.exists()) {
      call.reply().integer(-2);
    } else if (entry.expiry() == Entry.NEVER) {
      call.reply().integer(-1);
    } else {
      call.reply().integer(form.express(entry.expiry(), call.now()));
    }
  }
}
