package io.holdfast.ops.backup;

import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.snapshot.ValueEncoder;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.StringRun;
import io.holdfast.ops.load.CommandBuffer;
import io.holdfast.ops.load.CommandReader;
import io.holdfast.ops.load.Loader;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Slots;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * One shard's part of a backup, as it is read back. Every command that rebuilds a value names its
 * key first, so this class can route a type that it knows nothing about.
 */
final class ShardFile implements Closeable {
  /** Files take turns of this size, so that every shard of the destination has work. */
  private static final int TURN_BYTES = 32 << 10;

  private static final int NO_DATABASE = -1;

  private final Path path;
  private final Manifest.Part part;
  private final CheckedInputStream in;
  private final CommandReader reader;
  private int database = NO_DATABASE;

  ShardFile(Path path, Manifest.Part part) throws IOException {
    this.path = path;
    this.part = part;
    if (Files.notExists(path)) {
      throw new Failure("the backup is incomplete: " + path + " is missing");
    }
    long size = Files.size(path);
    if (size != part.bytes()) {
      throw damaged("it has " + size + " bytes instead of " + part.bytes());
    }
    in = new CheckedInputStream(Files.newInputStream(path), new CRC32C());
    reader = new CommandReader(in);
  }

  /** Reads it all, and throws {@link Failure} unless it is as it was written. */
  void check(LongConsumer progress) throws IOException {
    byte[] buffer = new byte[1 << 20];
    for (int read; (read = in.read(buffer)) >= 0; ) {
      progress.accept(read);
    }
    compareChecksum();
  }

  /**
   * Gives the loader one turn's worth.
   *
   * @param keyless the commands without keys so far, which every shard's file repeats
   * @return false at the end
   */
  boolean loadSome(Loader loader, CommandBuffer command, Set<ByteBuffer> keyless)
      throws IOException {
    for (long until = reader.offset() + TURN_BYTES; reader.offset() < until; ) {
      if (!reader.next()) {
        compareChecksum(); // It may have changed since it was checked.
        return false;
      }
      load(loader, command, keyless);
    }
    return true;
  }

  long bytesRead() {
    return reader.offset();
  }

  private void load(Loader loader, CommandBuffer command, Set<ByteBuffer> keyless) {
    byte[] bytes = reader.bytes();
    if (reader.is(ReplicationLog.AT)) {
      database = Integer.parseInt(reader.word(1));
    } else if (database == NO_DATABASE) {
      byte[] copy = Arrays.copyOfRange(bytes, reader.start(), reader.start() + reader.length());
      if (keyless.add(ByteBuffer.wrap(copy))) {
        loader.add(0, Loader.EVERY_SHARD, copy, 0, copy.length);
      }
    } else if (reader.is(ValueEncoder.STRINGS)) {
      loadStrings(loader, command);
    } else {
      int slot = Slots.of(bytes, reader.argumentStart(), reader.argumentLength());
      loader.add(database, slot, bytes, reader.start(), reader.length());
    }
  }

  /** A run holds keys of any slots, so each becomes a command of its own. */
  private void loadStrings(Loader loader, CommandBuffer command) {
    byte[] bytes = reader.bytes();
    StringRun.read(
        ByteBuffer.wrap(bytes, reader.argumentStart(), reader.argumentLength()),
        (key, keyLength, valueLength, expiry, flags, token) -> {
          int slot = Slots.of(bytes, key, keyLength);
          boolean attributed = flags != 0 || token != 0;
          command
              .begin("SET")
              .word(bytes, key, keyLength)
              .word(bytes, key + keyLength, valueLength);
          if (expiry != Entry.NEVER && !attributed) {
            command.word("PXAT").word(expiry);
          }
          command.addTo(loader, database, slot);
          if (attributed) {
            command.begin(ValueEncoder.ATTRIBUTES).word(bytes, key, keyLength);
            command.word(expiry).word(flags).word(token).addTo(loader, database, slot);
          }
        });
  }

  private void compareChecksum() {
    if (in.getChecksum().getValue() != part.crc32c()) {
      throw damaged("it does not match its checksum");
    }
  }

  private Failure damaged(String why) {
    return new Failure(path + " is damaged: " + why);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
