package io.holdfast.node.importing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Batch;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.resp.RequestParser;
import io.holdfast.node.store.StoreException;
import io.holdfast.protocol.Slots;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Runs, inside one call, this shard's share of the writes that another server made. The importer
 * may send every shard the same commands: their rows say whose they are.
 */
final class ForeignCommands implements AutoCloseable {
  private final Engine engine;
  private final RequestParser parser;
  private final Batch batch = new Batch();
  private final Reply reply = new Reply(new Buffer());
  private final Buffer deletion = new Buffer();

  ForeignCommands(Engine engine) {
    this.engine = engine;
    this.parser = RequestParser.forLog(engine.table());
    deletion.append("DEL".getBytes(ISO_8859_1));
  }

  /**
   * Runs the commands that concern {@code slots}, up to any that fails.
   *
   * @return why one failed
   */
  @Nullable String run(Call call, int db, long start, int length, BitSet slots, BitSet owned) {
    int clientsDb = call.session().db;
    call.session().db = db;
    call.allowAnySlot();
    boolean takesAll = slots.cardinality() == Slots.COUNT;
    try {
      for (long at = start; at < start + length; at = batch.end(batch.size() - 1)) {
        parser.parse(at, start + length, true, batch);
        if (batch.size() == 0) {
          return "a command is unfinished";
        }
        batch.prefetch(engine.store(), db);
        for (int i = 0; i < batch.size(); i++) {
          Args args = batch.args(i);
          Command command = admit(batch.command(i), args);
          if (takesAll) {
            runOne(call, command, args);
          } else {
            runShare(call, command, args, slots, owned);
          }
        }
      }
      return null;
    } catch (CommandException e) {
      return e.text();
    } finally {
      call.session().db = clientsDb;
      batch.clear();
    }
  }

  private Command admit(@Nullable Command command, Args args) {
    if (command == null) {
      throw engine.table().whyNot(args);
    }
    if (!(command.mayWrite() || command.is(Flag.INTERNAL))
        || command.is(Flag.ADMIN)
        || command.is(Flag.RUNS_QUEUE)
        || args.isWrapped()) {
      throw CommandException.error("'" + command + "' cannot be imported");
    }
    return command;
  }

  private void runShare(Call call, Command command, Args args, BitSet slots, BitSet owned) {
    Keys keys = command.keys();
    int first = keys.next(args, 0);
    if (first == 0) {
      if (!command.is(Flag.EVERY_SHARD) && owned.cardinality() < Slots.COUNT) {
        throw new CommandException("'" + command + "' needs a cluster of one shard");
      }
      runOne(call, command, args);
    } else if (command.is(Flag.SPLITS)) {
      runOwnKeys(call, command, args, slots);
    } else if (slots.get(slotOf(args, first))) {
      for (int i = keys.next(args, first); i != 0; i = keys.next(args, i)) {
        if (!owned.get(slotOf(args, i))) {
          throw new CommandException(
              "'%s' uses keys of two shards, '%s' and '%s'; give them one {hash tag}, or import into one shard"
                  .formatted(command, args.excerpt(first), args.excerpt(i)));
        }
      }
      runOne(call, command, args);
    }
  }

  /** Each key takes along the words up to the next, such as its value. */
  private void runOwnKeys(Call call, Command command, Args args, BitSet slots) {
    Args share = call.nestedArgs();
    share.clear();
    share.add(args.address(0), args.length(0));
    for (int key = command.keys().next(args, 0); key != 0; ) {
      int next = command.keys().next(args, key);
      int end = slots.get(slotOf(args, key)) ? (next == 0 ? args.count() : next) : key;
      for (int i = key; i < end; i++) {
        share.add(args.address(i), args.length(i));
      }
      key = next;
    }
    if (share.count() > 1) {
      runOne(call, command, share);
    }
  }

  private void runOne(Call call, Command command, Args args) {
    Buffer answer = reply.buffer();
    answer.reset();
    // Unlike a transaction, a batch may not overdraw: it would end with keys to evict.
    if (command.is(Flag.DENYOOM) && !call.makeRoom(args.bytes())) {
      reply.error(CommandException.of(StoreException.Reason.OUT_OF_MEMORY).text());
    } else {
      call.run(command, args, reply);
    }
    if (answer.isEmpty() || Mem.getByte(answer.address()) != '-') {
      return;
    }
    String error = new String(answer.toBytes(), ISO_8859_1).substring(1).strip();
    int key = command.keys().next(args, 0);
    if (key == 0) {
      throw new CommandException("'" + command + "' failed: " + error);
    }
    String failure = "'%s' of '%s' failed: %s".formatted(command, args.excerpt(key), error);
    delete(call, args.address(key), args.length(key));
    throw new CommandException(failure);
  }

  /** A cache may miss, but must not answer with half a value. */
  private void delete(Call call, long key, int length) {
    Args words = call.nestedArgs();
    words.clear();
    words.add(deletion.address(), (int) deletion.size());
    words.add(key, length);
    call.run(admit(engine.table().resolve(words), words), words, reply);
  }

  private static int slotOf(Args args, int key) {
    return KeySlot.of(args.address(key), args.length(key));
  }

  @Override
  public void close() {
    batch.close();
    reply.buffer().close();
    deletion.close();
  }
}
