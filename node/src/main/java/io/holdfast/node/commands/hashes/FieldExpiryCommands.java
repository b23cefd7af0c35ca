package io.holdfast.node.commands.hashes;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.INTERNAL;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;
import static io.holdfast.node.commands.hashes.HashCommands.find;
import static io.holdfast.node.commands.hashes.HashCommands.hash;
import static io.holdfast.node.commands.hashes.HashCommands.writeValue;
import static io.holdfast.protocol.cluster.FormatLevel.SECOND;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Deadline;
import io.holdfast.node.commands.ExpiryConditions;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Local;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Store;
import io.holdfast.node.store.StoreException;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.hash.HashType;
import io.holdfast.node.value.hash.HashValue;

/** The commands that set, read and remove the time to live of a hash's fields. */
public final class FieldExpiryCommands {
  public static final Family FAMILY =
      new Family(
          "hash",
          setter("hexpire", Deadline.EX),
          setter("hpexpire", Deadline.PX),
          setter("hexpireat", Deadline.EXAT),
          setter("hpexpireat", Deadline.PXAT),
          getter("httl", Deadline.EX),
          getter("hpttl", Deadline.PX),
          getter("hexpiretime", Deadline.EXAT),
          getter("hpexpiretime", Deadline.PXAT),
          new Row("hpersist", -5, Keys.TARGET, FieldExpiryCommands::hpersist, WRITE, FAST)
              .since(SECOND),
          new Row("hgetex", -5, Keys.FIRST, FieldExpiryCommands::hgetex, WRITE, FAST).since(SECOND),
          new Row("hsetex", -6, Keys.TARGET, FieldExpiryCommands::hsetex, WRITE, DENYOOM, FAST)
              .since(SECOND),
          new Row("hgetdel", -5, Keys.FIRST, FieldExpiryCommands::hgetdel, WRITE, FAST)
              .since(SECOND),
          new Row(
                  HashType.REBUILD,
                  -5,
                  Keys.TARGET,
                  FieldExpiryCommands::rebuild,
                  WRITE,
                  DENYOOM,
                  INTERNAL)
              .since(SECOND));

  // What is answered for each field.
  private static final int NO_FIELD = -2;
  private static final int NO_EXPIRY = -1;
  private static final int NOT_MET = 0;
  private static final int CHANGED = 1;
  private static final int REMOVED = 2;

  /** Where FIELDS is in a command that has no options. As in Valkey, the word is not checked. */
  private static final int KEYWORD = 2;

  /** Expiries may take a cache that cannot evict over its limit by one part in this many. */
  private static final int OVERDRAFT = 16;

  private static final Local<FieldOptions> OPTIONS = new Local<>(FieldOptions::new);

  private FieldExpiryCommands() {}

  private static Row setter(String name, Deadline form) {
    return new Row(name, -6, Keys.TARGET, call -> hexpire(call, form), WRITE, FAST).since(SECOND);
  }

  private static Row getter(String name, Deadline form) {
    return new Row(name, -5, Keys.FIRST, call -> httl(call, form), READONLY, FAST);
  }

  private static void hexpire(Call call, Deadline form) {
    Args args = call.args();
    int keyword = FieldList.keyword(args, 3);
    int conditions = ExpiryConditions.parse(args, 3, keyword);
    int first = FieldList.first(args, keyword, 1);
    long expiry = form.readNonNegative(call, 2);
    Entry entry = call.key(1);
    admit(call, expiry);
    HashValue hash = hash(call, entry);
    int changed = 0;
    call.reply().array(args.count() - first);
    for (int i = first; i < args.count(); i++) {
      if (!find(call, hash, i)) {
        call.reply().integer(NO_FIELD);
      } else if (!ExpiryConditions.allow(conditions, hash.expiry(), expiry)) {
        call.reply().integer(NOT_MET);
      } else {
        call.reply().integer(hasCome(call, expiry) ? REMOVED : CHANGED);
        changed += expireFound(call, hash, expiry);
      }
    }
    announce(call, entry, expiry, changed);
  }

  private static void httl(Call call, Deadline form) {
    Args args = call.args();
    if (!FieldList.isCounted(args, KEYWORD, 1)) {
      throw CommandException.syntax();
    }
    HashValue hash = hash(call, call.key(1));
    int first = KEYWORD + 2;
    call.reply().array(args.count() - first);
    for (int i = first; i < args.count(); i++) {
      if (!find(call, hash, i)) {
        call.reply().integer(NO_FIELD);
      } else {
        long expiry = hash.expiry();
        call.reply().integer(expiry == Entry.NEVER ? NO_EXPIRY : form.express(expiry, call.now()));
      }
    }
  }

  private static void hpersist(Call call) {
    Args args = call.args();
    int first = FieldList.first(args, KEYWORD, 1);
    Entry entry = call.key(1);
    HashValue hash = hash(call, entry);
    int changed = 0;
    call.reply().array(args.count() - first);
    for (int i = first; i < args.count(); i++) {
      if (find(call, hash, i)) {
        call.reply().integer(hash.expiry() == Entry.NEVER ? NO_EXPIRY : CHANGED);
        changed += expireFound(call, hash, Entry.NEVER);
      } else {
        call.reply().integer(NO_FIELD);
      }
    }
    announce(call, entry, Entry.NEVER, changed);
  }

  private static void hgetex(Call call) {
    Args args = call.args();
    FieldOptions options = call.local(OPTIONS).parse(args, false);
    Entry entry = call.key(1);
    entry.holds(Type.HASH); // A wrong type is refused before a wrong time.
    long expiry = options.expiry(call);
    admit(call, expiry);
    HashValue hash = hash(call, entry);
    int changed = 0;
    call.reply().array(args.count() - options.firstField());
    for (int i = options.firstField(); i < args.count(); i++) {
      if (writeValue(call, hash, i) && expiry != HashValue.KEEP) {
        changed += expireFound(call, hash, expiry);
      }
    }
    announce(call, entry, expiry, changed);
  }

  private static void hsetex(Call call) {
    Args args = call.args();
    FieldOptions options = call.local(OPTIONS).parse(args, true);
    Entry entry = call.key(1);
    HashValue hash = hash(call, entry);
    if (!options.key().allows(entry.exists())) {
      call.reply().integer(0);
      return;
    }
    long expiry = options.expiry(call);
    boolean allowed = fieldsAllow(call, hash, options);
    call.reply().integer(allowed);
    if (!allowed) {
      return;
    }
    for (int i = options.firstField(); i < args.count(); i += 2) {
      if (hasCome(call, expiry)) {
        hash.remove(args.address(i), args.length(i));
      } else {
        hash.put(args.address(i), args.length(i), args.address(i + 1), args.length(i + 1), expiry);
      }
    }
    call.notify(Notice.HASH, "hset", entry);
    if (expiry >= 0) {
      call.notify(Notice.HASH, "hexpire", entry);
    }
    if (hasCome(call, expiry)) {
      announce(call, entry, expiry, (args.count() - options.firstField()) / 2);
    }
  }

  private static boolean fieldsAllow(Call call, HashValue hash, FieldOptions options) {
    if (options.fields() == FieldOptions.Presence.ANY) {
      return true;
    }
    for (int i = options.firstField(); i < call.args().count(); i += 2) {
      if (!options.fields().allows(find(call, hash, i))) {
        return false;
      }
    }
    return true;
  }

  private static void hgetdel(Call call) {
    Args args = call.args();
    int first = FieldList.first(args, KEYWORD, 1);
    Entry entry = call.key(1);
    HashValue hash = hash(call, entry);
    boolean removed = false;
    call.reply().array(args.count() - first);
    for (int i = first; i < args.count(); i++) {
      if (writeValue(call, hash, i)) {
        hash.removeFound();
        removed = true;
      }
    }
    if (removed) {
      call.notifyRemoval(Notice.HASH, "hdel", entry);
    }
  }

  /** See {@link HashType#REBUILD}. */
  private static void rebuild(Call call) {
    Args args = call.args();
    if (args.count() % 3 != 2) {
      throw CommandException.arity(call.command());
    }
    HashValue hash = hash(call, call.peek(1));
    for (int i = 2; i < args.count(); i += 3) {
      long expiry = args.integer(i + 2);
      if (expiry <= 0 && expiry != Entry.NEVER) {
        throw CommandException.error("a field cannot expire at " + expiry);
      }
      hash.put(args.address(i), args.length(i), args.address(i + 1), args.length(i + 1), expiry);
    }
  }

  /** Gives the field at the cursor an expiry or none, and returns 1 if that is a change. */
  private static int expireFound(Call call, HashValue hash, long expiry) {
    if (hasCome(call, expiry)) {
      hash.removeFound();
    } else if (expiry != Entry.NEVER || hash.expiry() != Entry.NEVER) {
      hash.setExpiry(expiry);
    } else {
      return 0;
    }
    return 1;
  }

  private static void announce(Call call, Entry entry, long expiry, int fields) {
    if (fields == 0) {
      return;
    }
    if (hasCome(call, expiry)) {
      call.keyspace().countExpiredElements(fields);
      call.notifyRemoval(Notice.HASH, "hexpired", entry);
    } else {
      call.notify(Notice.HASH, expiry == Entry.NEVER ? "hpersist" : "hexpire", entry);
    }
  }

  /**
   * A full cache takes new expiries, since they are a way to empty it. But each costs memory, so
   * there is a limit. Any address in the store may change.
   */
  private static void admit(Call call, long expiry) {
    Store store = call.engine().store();
    if (expiry > call.now()
        && !call.isReplay()
        && store.freeBytes() < 0
        && !call.makeRoom(-store.effectiveLimit() / OVERDRAFT)) {
      throw CommandException.of(StoreException.Reason.OUT_OF_MEMORY);
    }
  }

  private static boolean hasCome(Call call, long expiry) {
    return expiry >= 0 && expiry <= call.now();
  }
}
