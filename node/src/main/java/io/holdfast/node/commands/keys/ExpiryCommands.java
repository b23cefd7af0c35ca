package io.holdfast.node.commands.keys;

import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Command;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Deadline;
import io.holdfast.node.commands.ExpiryConditions;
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
    int conditions = ExpiryConditions.parse(call.args(), 3, call.args().count());
    long deadline = form.read(call, 2);
    Entry entry = call.key(1);
    boolean allowed =
        entry.exists() && ExpiryConditions.allow(conditions, entry.expiry(), deadline);
    if (allowed) {
      expireAt(call, entry, deadline);
    }
    call.reply().integer(allowed);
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
