package io.holdfast.node.commands.keys;

import static io.holdfast.node.command.Flag.DANGEROUS;
import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Deadline;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.rdb.Dialect;
import io.holdfast.node.rdb.DumpPayload;
import io.holdfast.node.rdb.DumpWriter;
import io.holdfast.node.rdb.PacedVisitor;
import io.holdfast.node.rdb.RdbException;
import io.holdfast.node.rdb.Slice;
import io.holdfast.node.store.Entry;
import io.holdfast.node.value.ValueType;

/**
 * DUMP and RESTORE, in the format of Redis and Valkey.
 *
 * <p>RESTORE reads its payload twice. The first pass checks all of it and measures it, and room is
 * made before the key is touched, so a refusal changes nothing. What it builds depends only on its
 * words and the time, so it is logged as it came.
 */
public final class DumpCommands {
  public static final Family FAMILY =
      new Family(
          "generic",
          new Row("dump", 2, Keys.FIRST, DumpCommands::dump, READONLY),
          new Row("restore", -4, Keys.TARGET, DumpCommands::restore, WRITE, DENYOOM, DANGEROUS)
              .since(2));

  private static final long UNSET = -1;
  private static final int HIGHEST_FREQUENCY = 255;

  private record Options(boolean replace, boolean absolute, long idleSeconds, long frequency) {
    static Options parse(Args args) {
      boolean replace = false;
      boolean absolute = false;
      long idle = UNSET;
      long frequency = UNSET;
      for (int i = 4; i < args.count(); i++) {
        boolean hasValue = i + 1 < args.count();
        if (args.is(i, "replace")) {
          replace = true;
        } else if (args.is(i, "absttl")) {
          absolute = true;
        } else if (args.is(i, "idletime") && hasValue && frequency == UNSET) {
          idle = args.integer(++i);
          if (idle < 0) {
            throw CommandException.error("Invalid IDLETIME value, must be >= 0");
          }
        } else if (args.is(i, "freq") && hasValue && idle == UNSET) {
          frequency = args.integer(++i);
          if (frequency < 0 || frequency > HIGHEST_FREQUENCY) {
            throw CommandException.error("Invalid FREQ value, must be >= 0 and <= 255");
          }
        } else {
          throw CommandException.syntax();
        }
      }
      return new Options(replace, absolute, idle, frequency);
    }

    void applyUse(Entry entry) {
      if (idleSeconds != UNSET) {
        entry.setIdleMillis(Math.min(idleSeconds, Integer.MAX_VALUE) * 1000);
      } else if (frequency != UNSET) {
        entry.setFrequency((int) frequency);
      }
    }
  }

  private DumpCommands() {}

  private static void dump(Call call) {
    Entry entry = call.key(1);
    if (!entry.exists()) {
      call.reply().nil();
      return;
    }
    call.reply().expect(entry.bytes()); // Refuses or puts off a large value before it is copied.
    try (DumpWriter out = new DumpWriter(Dialect.VALKEY)) {
      call.local(ObjectCommands.TYPES).of(entry).dump(entry, new PacedVisitor(out, call::step));
      Slice payload = out.finish();
      call.reply().bulk(payload.address(), payload.length());
    } catch (RdbException e) {
      throw refusal(e);
    }
  }

  private static void restore(Call call) {
    Options options = Options.parse(call.args());
    Entry entry = call.peek(1);
    if (entry.exists() && !options.replace) {
      throw new CommandException("BUSYKEY Target key name already exists.");
    }
    long expiry = expiry(call, options.absolute);
    try {
      load(call, entry, expiry);
    } catch (RdbException e) {
      throw refusal(e);
    }
    if (entry.exists()) {
      options.applyUse(entry);
    }
    call.reply().ok();
  }

  private static long expiry(Call call, boolean absolute) {
    long ttl = call.args().integer(2);
    if (ttl < 0) {
      throw CommandException.error("Invalid TTL value, must be >= 0");
    }
    return ttl == 0 ? Entry.NEVER : (absolute ? Deadline.PXAT : Deadline.PX).read(call, 2);
  }

  private static void load(Call call, Entry entry, long expiry) {
    // A replica takes whatever its master took, even if its own memory is smaller.
    long limit = call.isReplay() ? Long.MAX_VALUE : call.engine().store().largestWrite();
    Slice bytes = new Slice().set(call.args().address(3), call.args().length(3));
    DumpPayload payload = DumpPayload.open(bytes, limit);
    Runnable step = call::step;
    DumpPayload.Summary summary = payload.validate(step);
    ValueType type =
        call.local(ObjectCommands.TYPES)
            .restoring(summary.type())
            .orElseThrow(() -> badData("a value of type " + summary.type() + " is not supported"));
    if (expiry != Entry.NEVER && expiry <= call.now()) {
      if (entry.delete()) {
        call.notify(Notice.GENERIC, "del", entry);
      }
      return;
    }
    call.keyspace().reserve(type.bytesToRestore(summary));
    entry.delete();
    payload.read(new PacedVisitor(type.restore(entry, summary), step));
    if (expiry != Entry.NEVER) {
      entry.setExpiry(expiry);
    }
    call.notify(Notice.GENERIC, "restore", entry);
  }

  private static CommandException refusal(RdbException e) {
    return switch (e.reason()) {
      case VERSION, CHECKSUM ->
          CommandException.error("DUMP payload version or checksum are wrong");
      case TOO_LARGE -> new CommandException("OOM " + e.getMessage());
      case TRUNCATED, DAMAGED, UNSUPPORTED -> badData(String.valueOf(e.getMessage()));
    };
  }

  private static CommandException badData(String cause) {
    return CommandException.error("Bad data format: " + cause);
  }
}
