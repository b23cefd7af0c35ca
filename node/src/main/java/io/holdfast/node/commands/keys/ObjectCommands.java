package io.holdfast.node.commands.keys;

import static io.holdfast.node.command.Flag.READONLY;

import io.holdfast.node.command.Access;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Help;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Local;
import io.holdfast.node.exec.Row;
import io.holdfast.node.stats.KeyName;
import io.holdfast.node.store.Entry;
import io.holdfast.node.value.types.ValueTypes;
import java.util.function.BiConsumer;

/** How a key is stored: OBJECT and MEMORY USAGE. None of these counts as a use of the key. */
public final class ObjectCommands {
  static final Local<ValueTypes> TYPES = new Local<>(ValueTypes::new);

  /** Below this, what samples say of a key is no better than its own count. */
  private static final int FEW_REQUESTS = 16;

  private static final Keys SECOND = Keys.range(2, 2, 1).access(Access.METADATA);

  public static final Family FAMILY =
      new Family(
          "generic",
          inspector("encoding", ObjectCommands::encoding),
          inspector("refcount", (call, _) -> call.reply().integer(1)),
          inspector("idletime", (call, entry) -> call.reply().integer(entry.idleMillis() / 1000)),
          inspector("freq", ObjectCommands::frequency),
          Help.command(
              "object",
              "ENCODING <key> -- Return Redis's name for the nearest form to the value's own.",
              "FREQ <key> -- Return the logarithm of how often the key is used, under an LFU policy.",
              "IDLETIME <key> -- Return a lower bound on the seconds since the key was used.",
              "REFCOUNT <key> -- Return 1: values are never shared."),
          new Row("memory|usage", -3, SECOND, ObjectCommands::usage, READONLY)
              .categories("read slow"));

  private ObjectCommands() {}

  private static Command inspector(String name, BiConsumer<Call, Entry> answer) {
    return new Row("object|" + name, 3, SECOND, call -> inspect(call, answer), READONLY);
  }

  private static void inspect(Call call, BiConsumer<Call, Entry> answer) {
    Args args = call.args();
    // Not through the call, which would raise keymiss.
    Entry entry =
        call.keyspace().peek(call.session().db, args.address(2), args.length(2), args.hash(2));
    if (entry.exists()) {
      answer.accept(call, entry);
    } else {
      call.reply().nil();
    }
  }

  private static void encoding(Call call, Entry entry) {
    call.reply().bulk(call.local(TYPES).of(entry).encoding(entry));
  }

  /**
   * An item's own count stops at 3, which would make any warm key look the hottest. So hot keys are
   * told apart by samples, on the scale of Valkey's counter: 10 for a hundred requests, and 146 for
   * 100,000.
   */
  private static void frequency(Call call, Entry entry) {
    if (!call.engine().store().policy().isLfu()) {
      throw CommandException.error(
          "An LFU maxmemory policy is not selected, access frequency not tracked."
              + " holdfast top finds hot keys under any policy.");
    }
    long requests = call.engine().statistics().hotKeys().recentRequests(KeyName.of(entry));
    call.reply()
        .integer(
            requests < FEW_REQUESTS
                ? entry.frequency()
                : Math.min(255, 5 + Math.round(Math.sqrt(requests / 5.0))));
  }

  /** The size is known exactly, so SAMPLES is only checked. */
  private static void usage(Call call) {
    Args args = call.args();
    for (int i = 3; i < args.count(); i += 2) {
      if (!args.is(i, "samples") || i + 1 == args.count() || args.integer(i + 1) < 0) {
        throw CommandException.syntax();
      }
    }
    inspect(call, (_, entry) -> call.reply().integer(entry.bytes()));
  }
}
