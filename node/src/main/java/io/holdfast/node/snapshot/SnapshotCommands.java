package io.holdfast.node.snapshot;

import static io.holdfast.node.command.Flag.INTERNAL;
import static io.holdfast.node.command.Flag.SEES_PLACEHOLDERS;
import static io.holdfast.node.command.Flag.WHOLE_STORE;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.text.RespWriter;
import io.holdfast.protocol.cluster.FormatLevel;

/** What the engine needs to put a whole value in the log, and to replay a snapshot. */
public final class SnapshotCommands {
  /** {@code HF.KEYCOUNT count} says how many keys of the database a snapshot is about to bring. */
  static final String KEY_COUNT = "HF.KEYCOUNT";

  private static final Family FAMILY =
      new Family(
          "server",
          new Row(
              ValueEncoder.ATTRIBUTES,
              5,
              Keys.FIRST,
              SnapshotCommands::restore,
              WRITE,
              INTERNAL,
              SEES_PLACEHOLDERS),
          new Row(KEY_COUNT, 2, Keys.NONE, SnapshotCommands::expect, WHOLE_STORE, INTERNAL)
              .since(FormatLevel.SECOND));

  private SnapshotCommands() {}

  public static void install(Engine engine) {
    engine.table().add(FAMILY);
    engine.encodeValuesWith(SnapshotCommands::encode);
  }

  private static void encode(Entry entry, RespWriter out) {
    ValueEncoder encoder = new ValueEncoder(new Reply(out.buffer()));
    for (long cursor = 0; cursor != Snapshot.DONE; ) {
      cursor = encoder.encode(entry, cursor);
    }
  }

  private static void expect(Call call) {
    call.keyspace().databases().expect(call.session().db, call.args().integer(1));
  }

  private static void restore(Call call) {
    Args args = call.args();
    Entry entry = call.peek(1);
    call.engine().shardState().tokens().witness(args.integer(4));
    if (entry.exists()) {
      entry.setExpiry(args.integer(2));
      entry.setAttributes((int) args.integer(3), args.integer(4));
    }
  }
}
