package io.holdfast.node.disk;

import io.holdfast.protocol.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one pass over a generation's segments finds: where the log ends, and why it ends there.
 *
 * <p>The log is read up to the first place that holds no good frame. A crash leaves such a place
 * only at the very end. A power cut can leave one anywhere in the part that was not flushed, with
 * good frames after it. So the place is damage if a later frame says that it had been flushed, or
 * if there is any later frame and the host has not rebooted. Otherwise it is a torn tail. See
 * "Protocol-Aware Recovery for Consensus-Based Storage" (FAST 2018), section 3.3.
 *
 * @param mark the last; null if there is no good one, and then no record either
 * @param offset the log's, after the last whole record
 * @param segment the one in which that record ends
 * @param position in the generation, just past that record and any marks after it
 * @param writtenAt when that record was written, or 0 if there is none
 * @param damage where and what, unless the log ends cleanly or in a torn tail
 */
record LogScan(
    @Nullable Mark mark,
    long offset,
    Segment segment,
    long position,
    long writtenAt,
    @Nullable String damage) {

  /** After a failed flush, the system may have dropped writes without a reboot. */
  static LogScan of(Disk disk, List<Segment> segments, boolean flushFailed) throws IOException {
    Mark mark = null;
    Segment segment = segments.getFirst();
    long offset = segment.offset();
    long position = segment.position();
    long writtenAt = 0;
    try (LogReader reader = new LogReader(disk, segments)) {
      while (reader.next()) {
        LogFrame frame = reader.frame();
        if (frame.kind() == LogFrame.MARK) {
          mark = readMark(reader);
        } else if (mark == null) {
          throw reader.damaged("it does not begin with a mark");
        }
        if (frame.kind() != LogFrame.PART) {
          writtenAt = frame.endOffset() > offset ? frame.writtenAt() : writtenAt;
          offset = frame.endOffset();
          segment = reader.segment();
          position = reader.position();
        }
      }
      long gap = reader.position();
      DamagedFile fault =
          reader.damaged("no good frame is at byte " + (gap - reader.segment().position()));
      boolean lostNothing = !flushFailed && mark != null && mark.wasWrittenOn(disk.bootId());
      if (reader.findsLater(later -> lostNothing || later.flushed() > gap)) {
        throw fault;
      }
      return new LogScan(mark, offset, segment, position, writtenAt, null);
    } catch (DamagedFile e) {
      return new LogScan(mark, offset, segment, position, writtenAt, e.getMessage());
    }
  }

  private static Mark readMark(LogReader reader) throws DamagedFile {
    ByteBuffer contents = reader.frame().contents();
    byte[] json = new byte[contents.remaining()];
    contents.get(json);
    try {
      return Json.read(json, Mark.class);
    } catch (IllegalArgumentException e) {
      throw reader.damaged("a mark cannot be read");
    }
  }
}
