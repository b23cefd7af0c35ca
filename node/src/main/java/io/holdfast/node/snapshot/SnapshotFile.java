package io.holdfast.node.snapshot;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.VersionedFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * A snapshot on disk. It is written beside its place and renamed into it.
 *
 * <pre>
 * file:  | "HOLDFAST" | format version: 4 | frame of the header, as JSON | frames of commands | empty frame |
 * frame: | length: 4, at most 1 MiB | CRC32C of every frame's contents so far: 4 | contents |
 * </pre>
 *
 * Numbers are big-endian. The running checksum also catches frames that are missing or swapped.
 */
final class SnapshotFile {
  static final int VERSION = 1;

  private static final byte[] MAGIC = "HOLDFAST".getBytes(US_ASCII);
  private static final int LONGEST_FRAME = 1 << 20;

  /**
   * What a snapshot says about itself.
   *
   * @param context the log's, at the label's offset
   * @param incarnation the run of the node that wrote it
   * @param atShutdown whether that run changed nothing afterwards
   */
  record Header(
      SnapshotLabel label,
      ReplicationLog.Context context,
      long incarnation,
      boolean atShutdown,
      long savedAt) {
    /** JSON may leave out anything. */
    Header {
      Stream.of(context, label.clusterId(), label.shard(), label.history(), label.standsFor())
          .forEach(Objects::requireNonNull);
    }
  }

  private SnapshotFile() {}

  static void write(Path path, Header header, SnapshotQueue commands)
      throws IOException, InterruptedException {
    Path draft = path.resolveSibling(path.getFileName() + ".tmp");
    CRC32C checksum = new CRC32C();
    try {
      try (FileChannel file = FileChannel.open(draft, CREATE, WRITE, TRUNCATE_EXISTING)) {
        writeAll(file, ByteBuffer.allocate(MAGIC.length + 4).put(MAGIC).putInt(VERSION).flip());
        writeFrame(file, ByteBuffer.wrap(Json.bytes(header)), checksum);
        for (Buffer next = commands.take(); next != null; next = commands.take()) {
          try (Buffer piece = next) {
            for (long at = piece.address(); at < piece.end(); at += LONGEST_FRAME) {
              int length = (int) Math.min(LONGEST_FRAME, piece.end() - at);
              writeFrame(file, Mem.asByteBuffer(at, length), checksum);
            }
          }
        }
        writeFrame(file, ByteBuffer.allocate(0), checksum);
      }
      VersionedFile.replace(draft, path);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static void writeFrame(FileChannel file, ByteBuffer contents, CRC32C checksum)
      throws IOException {
    checksum.update(contents.duplicate());
    ByteBuffer head = ByteBuffer.allocate(8);
    writeAll(file, head.putInt(contents.remaining()).putInt((int) checksum.getValue()).flip());
    writeAll(file, contents);
  }

  private static void writeAll(FileChannel file, ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      file.write(bytes);
    }
  }

  /** Reads a file's frames in turn. Its errors name the file. */
  static final class Reader implements Closeable {
    private final Path path;
    private final FileChannel file;
    private final CRC32C checksum = new CRC32C();

    Reader(Path path) throws IOException {
      this.path = path;
      this.file = FileChannel.open(path);
    }

    Header readHeader() throws IOException {
      ByteBuffer start = fill(ByteBuffer.allocate(MAGIC.length + 4));
      if (!start.slice(0, MAGIC.length).equals(ByteBuffer.wrap(MAGIC))) {
        throw damaged("it is no Holdfast snapshot");
      }
      int version = start.getInt(MAGIC.length);
      if (version != VERSION) {
        throw new IOException(
            path + " has format version " + version + "; this program reads " + VERSION);
      }
      try (Buffer json = new Buffer()) {
        readFrame(json);
        return Json.read(json.toBytes(), Header.class);
      } catch (IllegalArgumentException e) {
        throw damaged("its header cannot be read");
      }
    }

    /** Appends the next frame's contents, or returns false at the end. */
    boolean readFrame(Buffer into) throws IOException {
      long position = file.position();
      ByteBuffer head = fill(ByteBuffer.allocate(8));
      int length = head.getInt();
      if (length < 0 || length > LONGEST_FRAME) {
        throw damaged("the frame at byte " + position + " has an impossible length");
      }
      checksum.update(fill(Mem.asByteBuffer(into.extend(length), length)));
      if (head.getInt() != (int) checksum.getValue()) {
        throw damaged("the frame at byte " + position + " fails its checksum");
      }
      if (length == 0 && file.position() != file.size()) {
        throw damaged("it goes on past its end");
      }
      return length > 0;
    }

    IOException damaged(String why) {
      return new IOException(
          path + " is damaged: " + why + ". Restore it, or move it away to start without it");
    }

    private ByteBuffer fill(ByteBuffer bytes) throws IOException {
      while (bytes.hasRemaining()) {
        if (file.read(bytes) < 0) {
          throw damaged("it is cut short");
        }
      }
      return bytes.flip();
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
