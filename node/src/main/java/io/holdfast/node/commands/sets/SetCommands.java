package io.holdfast.node.commands.sets;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Effects;
import io.holdfast.node.commands.Ranges;
import io.holdfast.node.commands.hashes.Listing;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Local;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.Gathered;
import io.holdfast.node.value.Packed;
import io.holdfast.node.value.hash.Dictionary;

/** The commands on one set, and SMOVE. {@link SetOperations} combines sets. */
public final class SetCommands {
  public static final Family FAMILY =
      new Family(
          "set",
          new Row("sadd", -3, Keys.TARGET, SetCommands::sadd, WRITE, DENYOOM, FAST),
          new Row("srem", -3, Keys.TARGET, SetCommands::srem, WRITE, FAST),
          new Row("smove", 4, Keys.FROM_TO, SetCommands::smove, WRITE, FAST),
          new Row("spop", -2, Keys.FIRST, SetCommands::spop, WRITE, FAST),
          new Row("scard", 2, Keys.METADATA, SetCommands::scard, READONLY, FAST),
          new Row("sismember", 3, Keys.METADATA, SetCommands::sismember, READONLY, FAST),
          new Row("smismember", -3, Keys.FIRST, SetCommands::smismember, READONLY, FAST),
          new Row("smembers", 2, Keys.FIRST, SetCommands::smembers, READONLY),
          new Row("srandmember", -2, Keys.FIRST, SetCommands::srandmember, READONLY),
          new Row("sscan", -3, Keys.FIRST, SetCommands::sscan, READONLY));

  private static final Local<Dictionary> VIEW = new Local<>(() -> new Dictionary(Type.SET));

  private SetCommands() {}

  /** The call's one view of a set, turned to this key. */
  static Dictionary set(Call call, Entry entry) {
    return call.local(VIEW).at(entry);
  }

  private static void sadd(Call call) {
    Entry entry = call.key(1);
    int added = set(call, entry).putAll(call.args(), 2);
    if (added > 0) {
      call.notify(Notice.SET, "sadd", entry);
    }
    call.reply().integer(added);
  }

  private static void srem(Call call) {
    Args args = call.args();
    Entry entry = call.key(1);
    Dictionary set = set(call, entry);
    int removed = 0;
    for (int i = 2; i < args.count(); i++) {
      removed += set.remove(args.address(i), args.length(i)) ? 1 : 0;
    }
    if (removed > 0) {
      call.notifyRemoval(Notice.SET, "srem", entry);
    }
    call.reply().integer(removed);
  }

  private static void smove(Call call) {
    long member = call.args().address(3);
    int length = call.args().length(3);
    Entry source = call.key(1);
    Entry target = call.key(2);
    if (source.exists()) {
      target.holds(Type.SET);
    }
    Dictionary set = set(call, source);
    boolean found = set.find(member, length);
    if (found && !source.isSameKey(target)) {
      set.removeFound();
      call.notifyRemoval(Notice.SET, "srem", source);
      if (set(call, target).add(member, length)) {
        call.notify(Notice.SET, "sadd", target);
      }
    }
    call.reply().integer(found);
  }

  private static void spop(Call call) {
    if (call.args().count() > 3) {
      throw CommandException.syntax();
    }
    if (call.args().count() == 3) {
      popMany(call, Ranges.count(call.args(), 2));
      return;
    }
    Entry entry = call.key(1);
    Dictionary set = set(call, entry);
    Listing.anyMember(call.reply(), set);
    if (set.size() > 0) {
      if (call.isLogging()) {
        Effects.log(call, "SREM", entry, 1).bulk(set.member(), set.memberLength());
      }
      set.removeFound();
      call.notifyRemoval(Notice.SET, "spop", entry);
    }
  }

  /** Replies first, since a reply that is too long must leave the set as it was. */
  private static void popMany(Call call, long most) {
    Entry entry = call.key(1);
    Dictionary set = set(call, entry);
    long count = Math.min(most, set.size());
    call.reply().set(count);
    if (count == 0) {
      return;
    }
    if (count == set.size()) {
      Listing.MEMBERS.all(call, set);
      entry.delete(); // No choice was made, so the command is logged as it came.
    } else {
      popSample(call, entry, set, count);
    }
    call.notifyRemoval(Notice.SET, "spop", entry);
  }

  private static void popSample(Call call, Entry entry, Dictionary set, long count) {
    try (Gathered chosen = new Gathered()) {
      set.sample(
          count,
          () -> {
            Listing.MEMBERS.one(call.reply(), set);
            chosen.add(set.member(), set.memberLength());
            call.step();
          });
      for (long at = chosen.begin(); at < chosen.end(); at = Packed.next(at)) {
        set.remove(Packed.bytes(at), Packed.length(at));
        call.step();
      }
      if (call.isLogging()) {
        Effects.logEach(call, "SREM", entry, chosen);
      }
    }
  }

  private static void scard(Call call) {
    call.reply().integer(set(call, call.key(1)).size());
  }

  private static void sismember(Call call) {
    Args args = call.args();
    call.reply().integer(set(call, call.key(1)).find(args.address(2), args.length(2)));
  }

  private static void smismember(Call call) {
    Args args = call.args();
    Dictionary set = set(call, call.key(1));
    call.reply().array(args.count() - 2);
    for (int i = 2; i < args.count(); i++) {
      call.reply().integer(set.find(args.address(i), args.length(i)));
    }
  }

  private static void smembers(Call call) {
    Dictionary set = set(call, call.key(1));
    call.reply().set(set.size());
    Listing.MEMBERS.all(call, set);
  }

  private static void srandmember(Call call) {
    if (call.args().count() > 3) {
      throw CommandException.syntax();
    }
    if (call.args().count() == 2) {
      Listing.anyMember(call.reply(), set(call, call.key(1)));
    } else {
      long count = Ranges.signed(call.args(), 2);
      Listing.MEMBERS.random(call, set(call, call.key(1)), count);
    }
  }

  private static void sscan(Call call) {
    Listing.MEMBERS.scan(call, call.local(VIEW));
  }
}
