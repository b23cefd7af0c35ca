package io.holdfast.node.commands.admin;

import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.Help;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Row;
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

  static long backlogBytes(Engine engine) {
    return Math.max(0, engine.log().tail() - engine.log().start());
  }

  static long clientBytes(Engine engine) {
    return engine.sessions().all().stream()
        .mapToLong(session -> session.link.inputBytes() + session.link.outputBytes())
        .sum();
  }

  /** Those of Valkey's figures that mean something here, in its order. */
  private static void stats(Call call) {
    Store store = call.engine().store();
    long used = store.pool().used();
    long index = store.indexBytes();
    long dataset = Math.max(0, used - index);
    long keys = store.size();
    Reply reply = call.reply();
    reply.map(9);
    reply.field("peak.allocated", store.pool().peak());
    reply.field("total.allocated", used);
    reply.field("replication.backlog", backlogBytes(call.engine()));
    reply.field("clients.normal", clientBytes(call.engine()));
    reply.field("overhead.total", index);
    reply.field("keys.count", keys);
    reply.field("keys.bytes-per-key", keys == 0 ? 0 : used / keys);
    reply.field("dataset.bytes", dataset);
    reply.bulk("dataset.percentage");
    reply.real(100.0 * dataset / Math.max(1, used));
  }
}
