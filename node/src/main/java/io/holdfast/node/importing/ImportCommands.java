package io.holdfast.node.importing;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.INTERNAL;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.NO_MULTI;
import static io.holdfast.node.command.Flag.WHOLE_STORE;
import static io.holdfast.node.command.Flag.WRITE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Store;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.BitSet;
import java.util.Map;

/** HF.IMPORT, HF.IMPORTS and HF.ENDIMPORT, which docs/client-protocol.md describes. */
public final class ImportCommands implements AutoCloseable {
  private static final int NAME = 1;
  private static final int EXPECTED = 2;
  private static final int MARK = 3;
  private static final int TIME = 4;
  private static final int SLOTS = 5;
  private static final int FIRST_PART = 6;

  private final ImportMarks marks;

  /** One serves every thread, since whoever uses it holds every partition. */
  private final ForeignCommands commands;

  public ImportCommands(Engine engine) {
    marks = new ImportMarks(engine.store());
    commands = new ForeignCommands(engine);
    engine.shardState().add(marks);
    engine.keyEvents().onFlush(marks::clear); // No import may go on as if its keys were there.
    engine
        .table()
        .add(
            new Family(
                "server",
                new Row(
                        "hf.import",
                        -FIRST_PART,
                        Keys.NONE,
                        this::apply,
                        WRITE,
                        ADMIN,
                        NOSCRIPT,
                        NO_MULTI,
                        WHOLE_STORE)
                    .since(2),
                new Row(
                        "hf.imports",
                        1,
                        Keys.NONE,
                        this::list,
                        WRITE,
                        ADMIN,
                        NOSCRIPT,
                        NO_MULTI,
                        WHOLE_STORE)
                    .since(2),
                new Row(
                        "hf.endimport",
                        2,
                        Keys.NONE,
                        this::remove,
                        WRITE,
                        ADMIN,
                        NOSCRIPT,
                        NO_MULTI,
                        WHOLE_STORE)
                    .since(2),
                new Row(ImportMarks.RECORD, 4, Keys.NONE, this::replay, INTERNAL, WHOLE_STORE)
                    .since(2)));
  }

  private void apply(Call call) {
    Args args = call.args();
    long now = call.now();
    long time = args.integer(TIME);
    if (args.count() % 2 != 0 || time < 0 || args.length(SLOTS) > Slots.COUNT / Byte.SIZE) {
      throw CommandException.syntax();
    }
    for (int i = FIRST_PART; i < args.count(); i += 2) {
      if (args.integer(i) < 0 || args.integer(i) >= Store.DATABASES) {
        throw CommandException.error("DB index is out of range");
      }
    }
    String name = args.text(NAME);
    String mark = args.text(MARK);
    BitSet slots = BitSet.valueOf(args.bytes(SLOTS));
    BitSet owned = SlotRange.toBits(call.engine().admission().slots().layout().owned());
    BitSet foreign = (BitSet) slots.clone();
    foreign.andNot(owned);
    if (!foreign.isEmpty()) {
      throw new CommandException("TRYAGAIN slot " + foreign.nextSetBit(0) + " is another shard's");
    }
    if (!marks.at(now).getOrDefault(name, "").equals(args.text(EXPECTED))) {
      throw new CommandException("TRYAGAIN this import's mark is not the expected one");
    }
    marks.checkRoom(name, mark, now);

    call.runAt(Math.min(time, now));
    String failure = null;
    for (int i = FIRST_PART; failure == null && i < args.count(); i += 2) {
      failure =
          commands.run(
              call, (int) args.integer(i), args.address(i + 1), args.length(i + 1), slots, owned);
    }
    write(call, name, failure == null ? mark : "!" + failure, now);
    if (failure == null) {
      call.reply().ok();
    } else {
      call.reply().error("STOPPED " + failure);
    }
  }

  /** It counts as a write so that only a master answers, since a replica may be behind. */
  private void list(Call call) {
    Map<String, String> all = marks.at(call.now());
    call.reply().map(all.size());
    all.forEach(
        (name, text) -> {
          call.reply().bulk(name.getBytes(ISO_8859_1));
          call.reply().bulk(text.getBytes(ISO_8859_1));
        });
  }

  private void remove(Call call) {
    write(call, call.args().text(NAME), "", call.now());
    call.reply().ok();
  }

  private void replay(Call call) {
    marks.put(call.args().text(1), call.args().text(2), call.args().integer(3));
    call.reply().ok();
  }

  private void write(Call call, String name, String text, long now) {
    marks.put(name, text, now);
    if (call.isLogging()) {
      ImportMarks.writeWords(call.log(4), name, text, now);
    }
  }

  @Override
  public void close() {
    commands.close();
  }
}
