package io.holdfast.ops.export;

import static io.holdfast.node.rdb.ValueVisitor.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.rdb.DumpPayload;
import io.holdfast.node.rdb.RdbType;
import io.holdfast.node.rdb.RdbVisitor;
import io.holdfast.node.rdb.Slice;
import io.holdfast.node.snapshot.ValueEncoder;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.StringRun;
import io.holdfast.ops.backup.ShardSnapshot;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.protocol.resp.RespParser;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;

/** Gives one shard's snapshot, whose values are payloads, to an RDB file. */
final class ShardExport {
  private final ShardSnapshot snapshot;
  private final RdbVisitor file;
  private final boolean withFunctions;
  private final RespParser parser = RespParser.forReplies(Integer.MAX_VALUE);
  private final ByteBuf pending = Unpooled.buffer();
  private final Slice key = new Slice();
  private final Slice value = new Slice();
  private int database;
  private long keys;

  /** Every shard has the same functions, so only one need give them. */
  ShardExport(ShardSnapshot snapshot, RdbVisitor file, boolean withFunctions) {
    this.snapshot = snapshot;
    this.file = file;
    this.withFunctions = withFunctions;
  }

  long keys() {
    return keys;
  }

  /** Takes the next bytes, or returns false at the end. */
  boolean step() throws InterruptedException {
    byte[] bytes = snapshot.next();
    if (bytes == null) {
      return false;
    }
    pending.discardReadBytes().writeBytes(bytes);
    for (Resp command; (command = parser.parse(pending)) != null; ) {
      take(command.asList());
    }
    return true;
  }

  private void take(List<Resp> words) {
    switch (words.getFirst().asText().toUpperCase(Locale.ROOT)) {
      case ReplicationLog.AT -> database = Integer.parseInt(words.get(1).asText());
      case ValueEncoder.STRINGS -> strings(words.get(1).asBytes());
      case "RESTORE" ->
          payload(
              words.get(1).asBytes(),
              Long.parseLong(words.get(2).asText()),
              words.get(3).asBytes());
      case "FUNCTION" -> {
        if (withFunctions) {
          file.function(Slice.of(words.getLast().asBytes()));
        }
      }
      default -> {} // The cache of scripts, which Redis does not save either.
    }
  }

  private void strings(byte[] run) {
    MemorySegment bytes = MemorySegment.ofArray(run);
    StringRun.read(
        ByteBuffer.wrap(run),
        (at, keyLength, valueLength, expiry, _, token) -> {
          if ((token & Entry.PLACEHOLDER) == 0) {
            begin(key.set(bytes, at, keyLength), expiry == Entry.NEVER ? NONE : expiry);
            file.begin(RdbType.STRING);
            file.element(value.set(bytes, at + keyLength, valueLength));
            file.end();
          }
        });
  }

  private void payload(byte[] name, long expiry, byte[] payload) {
    if (payload.length == 0) {
      throw new Failure("the value of '" + new String(name, UTF_8) + "' is too large to export");
    }
    begin(Slice.of(name), expiry == 0 ? NONE : expiry);
    try (Arena arena = Arena.ofConfined()) {
      DumpPayload.open(Slice.copyOf(payload, arena), Long.MAX_VALUE).read(file);
    }
  }

  private void begin(Slice name, long expiresAt) {
    file.key(database, name, expiresAt, NONE, NONE);
    keys++;
  }
}
