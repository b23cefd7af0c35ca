package io.holdfast.ops.importer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.node.command.KeySlot;
import io.holdfast.node.rdb.Dialect;
import io.holdfast.node.rdb.DumpWriter;
import io.holdfast.node.rdb.RdbType;
import io.holdfast.node.rdb.RdbVisitor;
import io.holdfast.node.rdb.Slice;
import io.holdfast.ops.load.CommandBuffer;
import io.holdfast.ops.load.Loader;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns values into the commands that make them, in parts of bounded size. A stream goes whole, as
 * a payload for RESTORE, since no other command can set all that its groups remember.
 */
final class Rebuilder implements RdbVisitor {
  private static final int PART_BYTES = 64 << 10;
  private static final int STRING_PART_BYTES = 16 << 20;

  private final Loader loader;
  private final Tally tally;
  private final CommandBuffer part = new CommandBuffer();
  private final CommandBuffer aside = new CommandBuffer();
  private Slice key = new Slice();
  private int database;
  private int selectedDatabase;
  private int slot;
  private long expiresAt;
  private RdbType type = RdbType.STRING;
  private @Nullable DumpWriter stream;

  Rebuilder(Loader loader, Tally tally) {
    this.loader = loader;
    this.tally = tally;
  }

  /** The database that the changes after a master's snapshot begin in. */
  int selectedDatabase() {
    return selectedDatabase;
  }

  /** Servers before Redis 7 keep their scripts here. */
  @Override
  public void aux(Slice name, Slice value) {
    if (name.toString().equals("repl-stream-db") && !value.toString().equals("-1")) {
      selectedDatabase = Limits.database(value.toString());
    } else if (name.toString().equals("lua")) {
      aside.begin("SCRIPT").word("LOAD").word(value).addTo(loader, 0, Loader.EVERY_SHARD);
    }
  }

  @Override
  public void function(Slice source) {
    aside.begin("FUNCTION").word("LOAD").word("REPLACE").word(source);
    aside.addTo(loader, 0, Loader.EVERY_SHARD);
    tally.library(new String(source.toBytes(), UTF_8));
  }

  /** The key must be in native memory. */
  @Override
  public void key(int database, Slice key, long expiresAt, long idleSeconds, long frequency) {
    Limits.check(database, key);
    this.database = database;
    this.key = key;
    this.slot = KeySlot.of(key.address(), key.length());
    this.expiresAt = expiresAt == 0 ? 1 : expiresAt; // Commands take 0 for "never" or for an error.
  }

  @Override
  public void begin(RdbType type) {
    this.type = type;
    if (type == RdbType.STREAM) {
      stream = new DumpWriter(Dialect.VALKEY);
      stream.begin(type);
    } else if (type != RdbType.STRING) {
      send(aside.begin("UNLINK").word(key));
      beginPart();
    }
  }

  @Override
  public void element(Slice element) {
    if (type == RdbType.STRING) {
      string(element);
    } else {
      part.word(element);
      sendPartIfFull();
    }
  }

  @Override
  public void member(Slice member, double score) {
    boolean whole = Math.abs(score) < 1e15 && score == Math.rint(score) && score != 0;
    part.word(whole ? Long.toString((long) score) : Double.toString(score)).word(member);
    sendPartIfFull();
  }

  @Override
  public void field(Slice name, Slice value, long expiresAt) {
    if (stream != null) {
      stream.field(name, value, expiresAt);
    } else if (expiresAt == NONE) {
      part.word(name).word(value);
      sendPartIfFull();
    } else {
      aside.begin("HSETEX").word(key).word("PXAT").word(expiresAt).word("FIELDS").word(1);
      send(aside.word(name).word(value));
    }
  }

  @Override
  public void entry(long millis, long sequence, int fields) {
    stream().entry(millis, sequence, fields);
  }

  @Override
  public void streamInfo(
      long lastMillis, long lastSequence, long deletedMillis, long deletedSequence, long added) {
    stream().streamInfo(lastMillis, lastSequence, deletedMillis, deletedSequence, added);
  }

  @Override
  public void group(Slice name, long lastMillis, long lastSequence, long entriesRead) {
    stream().group(name, lastMillis, lastSequence, entriesRead);
  }

  @Override
  public void consumer(Slice name, long seenAt, long activeAt) {
    stream().consumer(name, seenAt, activeAt);
  }

  @Override
  public void pending(long millis, long sequence, int consumer, long deliveredAt, long deliveries) {
    stream().pending(millis, sequence, consumer, deliveredAt, deliveries);
  }

  @Override
  public void end() {
    if (type == RdbType.STREAM) {
      try (DumpWriter payload = stream()) {
        stream = null;
        payload.end();
        send(part.begin("RESTORE").word(key).word(0).word(payload.finish()).word("REPLACE"));
      }
    } else if (type != RdbType.STRING) {
      sendPart();
    }
    if (expiresAt != NONE) {
      send(aside.begin("PEXPIREAT").word(key).word(expiresAt));
    }
    tally.done();
  }

  private void string(Slice value) {
    int length = value.length();
    part.begin("SET").word(key).word(value, 0, Math.min(length, STRING_PART_BYTES));
    if (expiresAt != NONE && length <= STRING_PART_BYTES) {
      part.word("PXAT").word(expiresAt);
      expiresAt = NONE;
    }
    send(part);
    for (int at = STRING_PART_BYTES; at < length; at += STRING_PART_BYTES) {
      send(
          part.begin("APPEND").word(key).word(value, at, Math.min(length - at, STRING_PART_BYTES)));
    }
  }

  private void beginPart() {
    part.begin(
            switch (type) {
              case LIST -> "RPUSH";
              case SET -> "SADD";
              case SORTED_SET -> "ZADD";
              case HASH, HASH_WITH_TTLS -> "HSET";
              case STRING, STREAM -> throw new IllegalStateException(type + " has no parts");
            })
        .word(key);
  }

  private void sendPartIfFull() {
    if (part.size() >= PART_BYTES) {
      sendPart();
      beginPart();
    }
  }

  private void sendPart() {
    if (part.words() > 2) {
      send(part);
    }
  }

  private void send(CommandBuffer command) {
    command.addTo(loader, database, slot);
  }

  private DumpWriter stream() {
    return Objects.requireNonNull(stream);
  }
}
