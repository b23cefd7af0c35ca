package io.holdfast.node.disk;

import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.fuzz.Subject;
import io.holdfast.node.log.ReplicationLog;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Recovering from a log's files, which must succeed or name the file. An input that begins with H
 * is a segment. Any other is given true checksums, which a fuzzer would never find: each line is
 * one frame's contents, after a letter for its kind. See {@link #build}.
 */
public final class SegmentTarget {
  private static final long GENERATION = 7;

  private SegmentTarget() {}

  /** Starting the node is slow under instrumentation, and must not count as an input's time. */
  public static void fuzzerInitialize() throws IOException {
    Subject.get();
  }

  public static void fuzzerTestOneInput(byte[] data) throws IOException {
    FaultyDisk disk = new FaultyDisk();
    SnapshotFile.Header header =
        new SnapshotFile.Header(
            SnapshotLabel.STANDALONE,
            new ReplicationLog.Context(0, 1),
            1,
            false,
            1,
            GENERATION,
            false,
            true);
    new SnapshotFile.Writer(disk.create(SnapshotFile.NAME), header).finish();
    if (data.length == 0 || data[0] == 'H') {
      disk.put(StoredFiles.firstSegment(header).name(), data);
    } else {
      build(data, disk);
    }
    StoredFiles files = SnapshotTarget.load(disk);
    if (files != null && files.damage() == null) {
      LogRepair.settle(disk, files);
      StoredFiles again = StoredFiles.inspect(disk);
      if (again.damage() != null || again.offset() != files.offset()) {
        throw new AssertionError("cutting the tail turned " + files + " into " + again);
      }
    }
  }

  /**
   * Lines end in a bar. M is a mark, P a part, S a mark that begins a segment, X records with a bad
   * checksum, F records which say that all before them is flushed, and anything else plain records.
   */
  private static void build(byte[] data, FaultyDisk disk) {
    ByteBuffer bytes = ByteBuffer.allocate(LogFrame.HEADER_BYTES + data.length);
    LogFrame frame = new LogFrame(GENERATION, bytes);
    Segment segment = new Segment(GENERATION, 0, 0);
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    long offset = 0;
    for (int start = 0, end = 0; start < data.length; start = end + 1) {
      end = start + 1;
      while (end < data.length && data[end] != '|') {
        end++;
      }
      int letter = data[start];
      if (letter == 'S' && file.size() > 0) {
        disk.put(segment.name(), file.toByteArray());
        segment = new Segment(GENERATION, offset, segment.position() + file.size());
        file.reset();
      }
      if (file.size() == 0) {
        file.writeBytes(LogFrame.preamble().array());
      }
      int kind =
          letter == 'M' || letter == 'S'
              ? LogFrame.MARK
              : letter == 'P' ? LogFrame.PART : LogFrame.RECORDS;
      long position = segment.position() + file.size();
      int length = end - start - 1;
      bytes.put(LogFrame.HEADER_BYTES, data, start + 1, length);
      frame.seal(kind, length, offset, letter == 'F' ? position : 0, letter == 'X' ? -1 : position);
      file.writeBytes(Arrays.copyOf(bytes.array(), LogFrame.HEADER_BYTES + length));
      offset += kind == LogFrame.MARK ? 0 : length;
    }
    disk.put(segment.name(), file.toByteArray());
  }
}
