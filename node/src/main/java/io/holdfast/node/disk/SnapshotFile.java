package io.holdfast.node.disk;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.protocol.Json;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * A snapshot on disk.
 *
 * <pre>
 * file:  | "HOLDFAST" | format version: 4 | frame of the header, as JSON | frames of commands | empty frame |
 * frame: | length: 4, at most 1 MiB | CRC32C of every frame's contents so far: 4 | contents |
 * </pre>
 *
 * Numbers are big-endian. The running checksum also catches frames that are missing or swapped.
 * Version 1 has the same layout. Version 2 says that a log may follow, so a release that would not
 * read the log refuses the file.
 */
final class SnapshotFile {
  static final String NAME = "snapshot";
  static final String DRAFT = "snapshot.tmp";

  /** A whole snapshot, while the files that it replaces are being set aside. */
  static final String SUCCESSOR = "snapshot.new";

  static final int VERSION = 2;

  private static final byte[] MAGIC = "HOLDFAST".getBytes(US_ASCII);
  private static final int LONGEST_FRAME = 1 << 20;

  /**
   * What a snapshot says about itself.
   *
   * @param context the log's, at the label's offset
   * @param incarnation the run of the node that wrote it
   * @param atShutdown whether that run changed nothing afterwards
   * @param generation that of the segments which continue it
   * @param requested whether somebody asked for it, or for the one whose place it took at a stop
   * @param empty whether it is known to hold no key
   */
  record Header(
      SnapshotLabel label,
      ReplicationLog.Context context,
      long incarnation,
      boolean atShutdown,
      long savedAt,
      long generation,
      boolean requested,
      boolean empty) {

    /** JSON may leave out anything. */
    Header {
      Stream.of(context, label.clusterId(), label.shard(), label.history(), label.standsFor())
          .forEach(Objects::requireNonNull);
    }

    /** Version 1 names no generation, so it gets one that no other snapshot is likely to have. */
    private Header fromVersion1() {
      return new Header(
          label,
          context,
          incarnation,
          atShutdown,
          savedAt,
          incarnation << 24 ^ savedAt,
          !atShutdown,
          false);
    }
  }

  private SnapshotFile() {}

  /** Writes a file's frames in turn. */
  static final class Writer {
    private final Disk.File file;
    private final CRC32C checksum = new CRC32C();
    private long size;

    Writer(Disk.File file, Header header) throws IOException {
      this.file = file;
      append(ByteBuffer.allocate(MAGIC.length + 4).put(MAGIC).putInt(VERSION).flip());
      writeFrame(ByteBuffer.wrap(Json.bytes(header)));
    }

    /** Writes one frame's worth of the bytes between two addresses, and returns where it ended. */
    long writeSome(long from, long end) throws IOException {
      int length = (int) Math.min(LONGEST_FRAME, end - from);
      writeFrame(Mem.asByteBuffer(from, length));
      return from + length;
    }

    void finish() throws IOException {
      writeFrame(ByteBuffer.allocate(0));
    }

    long size() {
      return size;
    }

    private void writeFrame(ByteBuffer contents) throws IOException {
      checksum.update(contents.duplicate());
      ByteBuffer head = ByteBuffer.allocate(8);
      append(head.putInt(contents.remaining()).putInt((int) checksum.getValue()).flip());
      append(contents);
    }

    private void append(ByteBuffer bytes) throws IOException {
      int length = bytes.remaining();
      file.write(bytes, size);
      size += length;
    }
  }

  /** Reads a file's frames in turn. Its errors name the file. */
  static final class Reader implements Closeable {
    private final Path path;
    private final Disk.File file;
    private final CRC32C checksum = new CRC32C();
    private long position;

    Reader(Disk disk) throws IOException {
      this(disk, NAME);
    }

    Reader(Disk disk, String name) throws IOException {
      this.path = disk.pathOf(name);
      this.file = disk.openToRead(name);
    }

    Header readHeader() throws IOException {
      ByteBuffer start = fill(ByteBuffer.allocate(MAGIC.length + 4));
      if (!start.slice(0, MAGIC.length).equals(ByteBuffer.wrap(MAGIC))) {
        throw damaged("it is no Holdfast snapshot");
      }
      int version = start.getInt(MAGIC.length);
      if (version < 1 || version > VERSION) {
        throw new IOException(
            "%s has format version %d; this program reads 1 to %d"
                .formatted(path, version, VERSION));
      }
      try (Buffer json = new Buffer()) {
        readFrame(json);
        Header header = Json.read(json.toBytes(), Header.class);
        return version == 1 ? header.fromVersion1() : header;
      } catch (IllegalArgumentException e) {
        throw damaged("its header cannot be read");
      }
    }

    /** Appends the next frame's contents, or returns false at the end. */
    boolean readFrame(Buffer into) throws IOException {
      long start = position;
      ByteBuffer head = fill(ByteBuffer.allocate(8));
      int length = head.getInt();
      if (length < 0 || length > LONGEST_FRAME) {
        throw damaged("the frame at byte " + start + " has an impossible length");
      }
      checksum.update(fill(Mem.asByteBuffer(into.extend(length), length)));
      if (head.getInt() != (int) checksum.getValue()) {
        throw damaged("the frame at byte " + start + " fails its checksum");
      }
      if (length == 0 && position != file.size()) {
        throw damaged("it goes on past its end");
      }
      return length > 0;
    }

    long position() {
      return position;
    }

    long size() throws IOException {
      return file.size();
    }

    DamagedFile damaged(String why) {
      return new DamagedFile(path, why);
    }

    private ByteBuffer fill(ByteBuffer bytes) throws IOException {
      file.read(bytes, position);
      if (bytes.hasRemaining()) {
        throw damaged("it is cut short");
      }
      position += bytes.limit();
      return bytes.flip();
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
