package io.holdfast.node.commands.keys;

import static io.holdfast.node.command.Flag.DANGEROUS;
import static io.holdfast.node.command.Flag.EVERY_SHARD;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WHOLE_STORE;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.DatabaseUse;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Merge;
import io.holdfast.node.commands.Erasures;
import io.holdfast.node.commands.ScanOptions;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Databases;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Store;
import io.holdfast.protocol.Glob;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Counting, listing, emptying and swapping whole databases. */
public final class DatabaseCommands {
  public static final Family FAMILY =
      new Family(
          "generic",
          whole("dbsize", 1, DatabaseCommands::size, READONLY, FAST),
          whole("keys", 2, DatabaseCommands::keys, READONLY, DANGEROUS),
          whole("scan", -2, DatabaseCommands::scan, READONLY).merged(Merge.CURSOR),
          whole("randomkey", 1, DatabaseCommands::randomKey, READONLY),
          whole("flushdb", -1, call -> flush(call, call.session().db, 1), WRITE, DANGEROUS),
          whole("flushall", -1, call -> flush(call, 0, Store.DATABASES), WRITE, DANGEROUS)
              .using(DatabaseUse.ALL),
          whole("swapdb", 3, DatabaseCommands::swap, WRITE, FAST, DANGEROUS)
              .using(DatabaseUse.NONE.andAt(1).andAt(2))
              .merged(Merge.REFUSED));

  /** A step of SCAN gives up after this many buckets for each key that it was asked for. */
  private static final long BUCKETS_PER_KEY = 10;

  private static final int BUCKETS_PER_BREATH = 2048;

  /** Writes the names of the wanted keys as it walks a database. */
  private static final class Listing implements Consumer<Entry> {
    private final Call call;
    private final Predicate<Entry> wanted;
    private long seen;
    private long listed;

    Listing(Call call, Predicate<Entry> wanted) {
      this.call = call;
      this.wanted = wanted;
    }

    /** Looks at about this many keys, and returns the next cursor. */
    long walk(long from, long count) {
      Databases databases = call.keyspace().databases();
      long cursor = from;
      long buckets = 0;
      do {
        cursor = databases.scan(call.session().db, cursor, this);
        if (++buckets % BUCKETS_PER_BREATH == 0) {
          call.breathe();
        }
      } while (cursor != 0 && seen < count && buckets / BUCKETS_PER_KEY < count);
      return cursor;
    }

    @Override
    public void accept(Entry entry) {
      seen++;
      if (wanted.test(entry)) {
        call.reply().bulk(entry.keyAddress(), entry.keyLength());
        listed++;
      }
    }
  }

  private DatabaseCommands() {}

  /** Reads an argument as the number of a database. */
  public static int index(Args args, int i) {
    long db = args.integer(i);
    if (db != (int) db) {
      throw CommandException.error(
          "value is out of range, value must between %d and %d"
              .formatted(Integer.MIN_VALUE, Integer.MAX_VALUE));
    }
    if (db < 0 || db >= Store.DATABASES) {
      throw CommandException.error("DB index is out of range");
    }
    return (int) db;
  }

  private static Row whole(String name, int arity, Row.Handler handler, Flag... flags) {
    Flag[] all = Arrays.copyOf(flags, flags.length + 2);
    all[flags.length] = WHOLE_STORE;
    all[flags.length + 1] = EVERY_SHARD;
    return new Row(name, arity, Keys.NONE, handler, all);
  }

  private static void size(Call call) {
    call.reply().integer(call.engine().store().size(call.session().db));
  }

  private static void keys(Call call) {
    boolean all = call.args().is(1, "*");
    Glob pattern = call.args().pattern(1);
    long mark = call.reply().mark();
    Listing listing = new Listing(call, entry -> all || pattern.matches(entry.keyBytes()));
    listing.walk(0, Long.MAX_VALUE);
    call.reply().arrayAt(mark, listing.listed);
  }

  private static void scan(Call call) {
    ScanOptions options = ScanOptions.parse(call, null);
    long mark = call.reply().mark();
    Listing listing =
        new Listing(
            call,
            entry ->
                options.admits(entry.type())
                    && options.matches(entry.keyAddress(), entry.keyLength()));
    long next = listing.walk(options.position(), options.count());
    options.finish(mark, next, listing.listed);
  }

  private static void randomKey(Call call) {
    byte[] key = call.keyspace().databases().random(call.session().db);
    if (key == null) {
      call.reply().nil();
    } else {
      call.reply().bulk(key);
    }
  }

  private static void flush(Call call, int first, int count) {
    Args args = call.args();
    if (args.count() > 2 || (args.count() == 2 && !args.is(1, "sync") && !args.is(1, "async"))) {
      throw CommandException.syntax();
    }
    refuseWhilePaused(call);
    Erasures.log(call, count == 1 ? "FLUSHDB of database " + first : "FLUSHALL");
    for (int db = first; db < first + count; db++) {
      call.changedAll(db);
      call.keyspace().databases().flush(db);
      call.engine().shardState().popsInDoubt().flushed(db);
    }
    call.reply().ok();
  }

  private static void swap(Call call) {
    Args args = call.args();
    for (int i = 1; i <= 2; i++) {
      if (!args.isInteger(i) || args.integer(i) != (int) args.integer(i)) {
        throw CommandException.error("invalid " + (i == 1 ? "first" : "second") + " DB index");
      }
    }
    int a = index(args, 1);
    int b = index(args, 2);
    refuseWhilePaused(call);
    if (a != b) {
      call.keyspace().databases().swap(a, b);
      call.engine().shardState().popsInDoubt().swapped(a, b);
      call.changedAll(a);
      call.changedAll(b);
    }
    call.reply().ok();
  }

  /** Paused slots must not change. A lone command has waited; one in a script or MULTI cannot. */
  private static void refuseWhilePaused(Call call) {
    if (call.engine().admission().slots().isPaused() && !call.isReplay()) {
      throw new CommandException("TRYAGAIN slots are changing hands");
    }
  }
}
