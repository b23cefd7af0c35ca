package io.holdfast.node.commands.hyperloglog;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.INTERNAL;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;
import static io.holdfast.protocol.cluster.FormatLevel.SECOND;

import io.holdfast.node.command.Access;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Local;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.text.RespWriter;

/** PFADD, PFCOUNT, PFMERGE and PFDEBUG. */
public final class HyperLogLogCommands {
  private static final Local<Sketch> SKETCH = new Local<>(Sketch::new);
  private static final Local<Registers> UNION = new Local<>(Registers::new);
  private static final Keys ADDED_TO = Keys.TARGET.usedAt(HyperLogLogCommands::firstRegister);
  private static final Keys MERGED = Keys.ALL.access(Access.READ_WRITE, Access.READ);

  /** Is logged in place of PFDEBUG, since no administrative command is ever replayed. */
  private static final String DENSIFY = "HF.PFDENSE";

  /** Hashing a longer element would cost more than the prefetch saves. */
  private static final int LONGEST_HASHED_TWICE = 128;

  /** About a millisecond of merging. */
  private static final int KEYS_PER_BREATH = 256;

  private final Counts counts;

  public HyperLogLogCommands(Engine engine) {
    counts = new Counts(engine);
  }

  public Family family() {
    return new Family(
        "hyperloglog",
        new Row("pfadd", -2, ADDED_TO, HyperLogLogCommands::add, WRITE, DENYOOM, FAST)
            .since(SECOND),
        new Row("pfcount", -2, Keys.ALL, this::count, READONLY).since(SECOND),
        new Row("pfmerge", -2, MERGED, HyperLogLogCommands::merge, WRITE, DENYOOM).since(SECOND),
        new Row(
                "pfdebug",
                3,
                Keys.range(2, 2, 1),
                HyperLogLogCommands::debug,
                WRITE,
                DENYOOM,
                ADMIN)
            .since(SECOND),
        new Row(DENSIFY, 2, Keys.FIRST, HyperLogLogCommands::replayDensify, WRITE, INTERNAL));
  }

  private static void add(Call call) {
    Args args = call.args();
    Entry entry = call.key(1);
    Sketch sketch = call.local(SKETCH);
    boolean changed = !sketch.open(entry);
    if (changed) {
      sketch.create();
    }
    for (int i = 2; i < args.count(); i++) {
      long hash = Estimator.hash(args.address(i), args.length(i));
      changed |= sketch.raise(Estimator.register(hash), Estimator.rank(hash));
      call.step();
    }
    if (changed) {
      sketch.changed();
      call.notify(Notice.STRING, "pfadd", entry);
    }
    call.reply().integer(changed);
  }

  /** Where a dense sketch keeps the register of PFADD's first element. */
  private static int firstRegister(Args args) {
    if (args.count() < 3 || args.length(2) > LONGEST_HASHED_TWICE) {
      return 0;
    }
    int register = Estimator.register(Estimator.hash(args.address(2), args.length(2)));
    return Sketch.HEADER + Registers.offsetOf(register);
  }

  private void count(Call call) {
    if (call.args().count() == 2) {
      call.reply().integer(countOne(call.key(1), call.local(SKETCH)));
    } else {
      unite(call);
      call.reply().integer(call.local(UNION).estimate());
    }
  }

  private long countOne(Entry entry, Sketch sketch) {
    if (!sketch.open(entry)) {
      return 0;
    } else if (sketch.storedCount() >= 0) {
      return sketch.storedCount();
    }
    long count = counts.get(entry);
    if (count == Counts.UNKNOWN) {
      count = sketch.estimate();
      counts.put(entry, count);
    }
    return count;
  }

  private static void merge(Call call) {
    boolean anyDense = unite(call);
    Entry entry = call.key(1);
    Sketch sketch = call.local(SKETCH);
    if (!sketch.open(entry)) {
      sketch.create();
    }
    if (anyDense) {
      sketch.makeDense();
    }
    sketch.raiseTo(call.local(UNION));
    sketch.changed();
    call.notify(Notice.STRING, "pfadd", entry);
    call.reply().ok();
  }

  /** Merges all the command's keys into {@link #UNION}, and returns whether any is dense. */
  private static boolean unite(Call call) {
    Registers union = call.local(UNION);
    Sketch sketch = call.local(SKETCH);
    union.clear();
    boolean anyDense = false;
    for (int i = 1; i < call.args().count(); i++) {
      try (Entry entry = call.key(i)) {
        if (sketch.open(entry)) {
          sketch.mergeInto(union);
          anyDense |= sketch.isDense();
        }
      }
      if (i % KEYS_PER_BREATH == 0) {
        call.breathe();
      }
    }
    return anyDense;
  }

  private static void debug(Call call) {
    Args args = call.args();
    Reply reply = call.reply();
    Sketch sketch = call.local(SKETCH);
    if (!sketch.open(call.key(2))) {
      throw CommandException.error("The specified key does not exist");
    } else if (args.is(1, "encoding")) {
      reply.simple(sketch.isDense() ? "dense" : "sparse");
    } else if (args.is(1, "decode")) {
      if (sketch.isDense()) {
        throw CommandException.error("HLL encoding is not sparse");
      }
      reply.bulk(sketch.describeSparse());
    } else if (args.is(1, "todense")) {
      reply.integer(!sketch.isDense());
      densify(call, sketch);
    } else if (args.is(1, "getreg")) {
      densify(call, sketch);
      listRegisters(sketch, call.local(UNION), reply);
    } else {
      throw CommandException.error("Unknown PFDEBUG subcommand '" + args.excerpt(1) + "'");
    }
  }

  private static void densify(Call call, Sketch sketch) {
    if (!sketch.isDense()) {
      sketch.makeDense();
      RespWriter record = call.log(2);
      record.bulk(DENSIFY);
      record.bulk(call.args().address(2), call.args().length(2));
    }
  }

  private static void replayDensify(Call call) {
    Sketch sketch = call.local(SKETCH);
    if (sketch.open(call.key(1))) {
      sketch.makeDense();
    }
  }

  private static void listRegisters(Sketch sketch, Registers registers, Reply reply) {
    registers.clear();
    sketch.mergeInto(registers);
    reply.array(Registers.COUNT);
    for (int i = 0; i < Registers.COUNT; i++) {
      reply.integer(registers.get(i));
    }
  }
}
