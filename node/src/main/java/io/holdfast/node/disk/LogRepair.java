package io.holdfast.node.disk;

import static io.holdfast.node.disk.LogFrame.HEADER_BYTES;
import static io.holdfast.node.disk.LogFrame.LONGEST_CONTENTS;

import io.holdfast.protocol.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** Shortens a log that nothing is writing. A crash at any step leaves a log that opens. */
final class LogRepair {
  private static final String DRAFT = "segment.tmp";

  private LogRepair() {}

  /** Removes a torn tail, and flushes what a crashed process left with the system. */
  static void settle(Disk disk, StoredFiles files) throws IOException {
    LogScan scan = files.scan();
    if (scan == null) {
      new Directory(disk).deleteGeneration(files.header().generation());
      return;
    }
    deleteAfter(disk, files.segments(), scan.segment());
    for (Segment segment : files.segments()) {
      if (segment.position() < scan.segment().position()) {
        try (Disk.File file = disk.openToWrite(segment.name())) {
          file.flush();
        }
      }
    }
    truncate(disk, scan.segment(), scan.position());
  }

  /**
   * Ends the log at an offset, which is the end of a record though perhaps not of a frame. What
   * stays of that frame goes into a new segment that begins at the frame's position, so that the
   * cut takes effect by one rename.
   */
  static void cut(Disk disk, List<Segment> segments, long offset, Mark mark) throws IOException {
    try (LogReader reader = new LogReader(disk, Segment.from(offset, segments))) {
      while (reader.next()) {
        LogFrame frame = reader.frame();
        if (frame.endOffset() > offset) {
          long position = reader.position() - HEADER_BYTES - frame.length();
          Segment last = new Segment(reader.segment().generation(), frame.offset(), position);
          deleteAfter(disk, segments, reader.segment());
          ByteBuffer kept = frame.contents().slice().limit((int) (offset - last.offset()));
          write(disk, last, mark, kept);
          truncate(disk, reader.segment(), position);
          return;
        }
      }
    }
  }

  private static void write(Disk disk, Segment segment, Mark mark, ByteBuffer records)
      throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + LONGEST_CONTENTS);
    LogFrame frame = new LogFrame(segment.generation(), bytes);
    long start = segment.position();
    try (Disk.File file = disk.create(DRAFT)) {
      file.write(LogFrame.preamble(), 0);
      byte[] json = Json.bytes(mark);
      long at = LogFrame.PREAMBLE_BYTES;
      bytes.put(HEADER_BYTES, json);
      file.write(frame.seal(LogFrame.MARK, json.length, segment.offset(), start, start + at), at);
      at += HEADER_BYTES + json.length;
      int length = records.remaining();
      bytes.put(HEADER_BYTES, records, 0, length);
      file.write(frame.seal(LogFrame.RECORDS, length, segment.offset(), start, start + at), at);
      file.flush();
    }
    disk.rename(DRAFT, segment.name());
    disk.flushDirectory();
  }

  /** From the last, so that what is left never has a gap. */
  private static void deleteAfter(Disk disk, List<Segment> segments, Segment kept)
      throws IOException {
    for (Segment segment : segments.reversed()) {
      if (segment.position() > kept.position()) {
        disk.delete(segment.name());
        disk.flushDirectory();
      }
    }
  }

  private static void truncate(Disk disk, Segment segment, long position) throws IOException {
    try (Disk.File file = disk.openToWrite(segment.name())) {
      file.truncate(position - segment.position());
      file.flush();
    }
    disk.flushDirectory();
  }
}
