package io.holdfast.node.disk;

import static io.holdfast.node.disk.LogFrame.HEADER_BYTES;
import static io.holdfast.node.disk.LogFrame.PREAMBLE_BYTES;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Predicate;

/** Reads the frames of some segments in order, for as long as each continues the one before. */
final class LogReader implements Closeable {
  private static final int WINDOW_BYTES = 1 << 20;

  private final Disk disk;
  private final List<Segment> segments;
  private final Buffer memory = new Buffer();
  private final ByteBuffer window = Mem.asByteBuffer(memory.ensure(WINDOW_BYTES), WINDOW_BYTES);
  private final LogFrame frame;
  private Disk.File file;
  private int index;

  /** The bytes of the file that are in the window. */
  private long windowStart;

  private long windowEnd;

  /** Where in the file the next frame begins; 0 until the preamble has been read. */
  private long at;

  private long offset;

  /** There must be at least one segment. */
  LogReader(Disk disk, List<Segment> segments) throws IOException {
    this.disk = disk;
    this.segments = segments;
    this.frame = new LogFrame(segment().generation(), window);
    this.offset = segment().offset();
    try {
      this.file = disk.openToRead(segment().name());
    } catch (IOException e) {
      memory.close();
      throw e;
    }
  }

  /** Moves to the next frame. Returns false at the end, or where there is no good one. */
  boolean next() throws IOException {
    if (index + 1 < segments.size() && segments.get(index + 1).position() == position()) {
      if (segments.get(index + 1).offset() != offset) {
        return false;
      }
      openNext();
    }
    if ((at == 0 && !readPreamble()) || !isFrameAt(at) || frame.offset() != offset) {
      return false;
    }
    at += HEADER_BYTES + frame.length();
    offset = frame.endOffset();
    return true;
  }

  LogFrame frame() {
    return frame;
  }

  Segment segment() {
    return segments.get(index);
  }

  /** In the generation, just past the last frame that was read. */
  long position() {
    return segment().position() + at;
  }

  /**
   * Appends the log's next bytes between two offsets: at least {@code enough}, if there are.
   *
   * @return the offset after them, which the next call starts from
   */
  long copy(long from, long to, long enough, Buffer into) throws IOException {
    long reached = from;
    while (reached < to && reached - from < enough) {
      if (!next()) {
        throw damaged("the log breaks off at byte " + at);
      }
      int length = (int) Math.max(0, Math.min(to, offset) - reached);
      if (length > 0) {
        int skipped = (int) (reached - frame.offset());
        ByteBuffer contents = frame.contents();
        into.append(memory.address() + contents.position() + skipped, length);
        reached += length;
      }
    }
    return reached;
  }

  /** Searches all that lies past the place where {@link #next} stopped. It ends the reading. */
  boolean findsLater(Predicate<LogFrame> wanted) throws IOException {
    while (true) {
      for (long size = file.size(); at + HEADER_BYTES <= size; ) {
        if (!isFrameAt(at)) {
          at++;
        } else if (wanted.test(frame)) {
          return true;
        } else {
          at += HEADER_BYTES + frame.length();
        }
      }
      if (index + 1 == segments.size()) {
        return false;
      }
      openNext();
    }
  }

  DamagedFile damaged(String why) {
    return new DamagedFile(disk.pathOf(segment().name()), why);
  }

  private void openNext() throws IOException {
    file.close();
    index++;
    file = disk.openToRead(segment().name());
    at = 0;
    windowStart = 0;
    windowEnd = 0;
  }

  private boolean readPreamble() throws IOException {
    int version = show(0, PREAMBLE_BYTES) ? LogFrame.versionOf(window) : 0;
    if (version != 0 && version != LogFrame.VERSION) {
      throw new IOException(
          "%s has format version %d; this program reads %d"
              .formatted(disk.pathOf(segment().name()), version, LogFrame.VERSION));
    }
    at = version == 0 ? 0 : PREAMBLE_BYTES;
    return version != 0;
  }

  private boolean isFrameAt(long start) throws IOException {
    if (!hasHeaderAt(start)) {
      return false;
    }
    int bytes = HEADER_BYTES + frame.length();
    boolean shown = start + bytes <= windowEnd || (show(start, bytes) && hasHeaderAt(start));
    return shown && frame.hasItsContents();
  }

  private boolean hasHeaderAt(long start) throws IOException {
    return show(start, HEADER_BYTES)
        && frame.hasHeaderAt((int) (start - windowStart), segment().position() + start);
  }

  /** Brings these bytes into the window. Returns false if the file ends before they do. */
  private boolean show(long start, int length) throws IOException {
    if (start < windowStart || start + length > windowEnd) {
      file.read(window.clear(), start);
      windowStart = start;
      windowEnd = start + window.flip().limit();
    }
    return start + length <= windowEnd;
  }

  @Override
  public void close() throws IOException {
    memory.close();
    file.close();
  }
}
