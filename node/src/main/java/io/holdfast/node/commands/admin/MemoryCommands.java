package io.holdfast.node.commands.admin;

import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.Help;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.store.Store;

/** What MEMORY says of the whole node. */
public final class MemoryCommands {
  public static final Family FAMILY =
      new Family(
          "server",
          new Row("memory|stats", 2, Keys.NONE, MemoryCommands::stats),
          Help.command(
              "memory",
              "STATS -- Say what this node's memory is used for.",
              "USAGE <key> [SAMPLES <count>] -- Return the bytes that the key and its value take."));

  private MemoryCommands() {}

  /** Those of Valkey's figures that mean something here, in its order. */
  private static void stats(Call call) {
    Store store = call.engine().store();
    ReplicationLog log = call.engine().log();
    long used = store.pool().used();
    long index = store.indexBytes();
    long dataset = Math.max(0, used - index);
    long keys = store.size();
    long clients =
        call.engine().sessions().all().stream()
            .mapToLong(session -> session.link.inputBytes() + session.link.outputBytes())
            .sum();
    Reply reply = call.reply();
    reply.map(8);
    reply.field("total.allocated", used);
    reply.field("replication.backlog", Math.max(0, log.tail() - log.start()));
    reply.field("clients.normal", clients);
    reply.field("overhead.total", index);
    reply.field("keys.count", keys);
    reply.field("keys.bytes-per-key", keys == 0 ? 0 : used / keys);
    reply.field("dataset.bytes", dataset);
    reply.bulk("dataset.percentage");
    reply.real(100.0 * dataset / Math.max(1, used));
  }
}
