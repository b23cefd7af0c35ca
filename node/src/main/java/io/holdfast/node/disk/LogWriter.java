package io.holdfast.node.disk;

import static io.holdfast.node.disk.LogFrame.HEADER_BYTES;
import static io.holdfast.node.disk.LogFrame.LONGEST_CONTENTS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.node.log.LogCursor;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.protocol.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The thread that copies the log to one generation's segments. Each pass takes all that has been
 * logged, so the busier the node, the more writes share a system call. Its {@link LogFlusher} says
 * what may be acknowledged.
 *
 * <p>A pass that finds the disk full is taken back and tried again, which is safe because nothing
 * in it was acknowledged. Any other failure ends the generation.
 */
final class LogWriter {
  static final long SEGMENT_BYTES = 16 << 20;

  /** Writers pause while this much of the log has yet to be written. */
  private static final long LONGEST_LAG = 8 << 20;

  private static final long RETRY_NANOS = MILLISECONDS.toNanos(100);

  /** Hears from the writer's and the flusher's threads, which hold no lock when they call. */
  interface Listener {
    /** The acknowledged offset may have risen. */
    void acknowledged();

    /** A flush has ended, and took this long. */
    void flushed(long nanos);

    /** May free some space, on this thread, before the write is tried again. */
    void full(IOException cause);

    /** Nothing more will be acknowledged. */
    void failed(IOException cause);

    /** The log no longer tells all that happened to the store. Nothing more will be written. */
    void diverged();
  }

  private final Disk disk;
  private final ReplicationLog log;
  private final LogCursor cursor;
  private final int divergences;
  private final Listener listener;
  private final LogFlusher flusher;
  private final Thread thread =
      Thread.ofPlatform().name("log-writer").daemon().unstarted(this::run);
  private final Buffer memory = new Buffer();
  private final ByteBuffer bytes;
  private final LogFrame frame;
  private final ReplicationLog.Reader copier = this::copy;

  private Segment segment;
  private Disk.@Nullable File file;
  private long position;
  private int copied;
  private @Nullable Mark writtenMark;

  /** The position just past the last frame that was worth a flush, and the last told as flushed. */
  private volatile long dirtyEnd;

  private volatile long toldFlushed;
  private volatile Mark mark;
  private volatile long ceiling = LogCursor.NOWHERE;
  private volatile long busySince;
  private volatile boolean full;
  private volatile boolean closed;

  /**
   * Starts at the log's tail, while nothing is being appended.
   *
   * @param position in the generation: the end of a segment that is flushed, or the start of one to
   *     make
   */
  LogWriter(
      Disk disk, ReplicationLog log, Segment segment, long position, Mark mark, Listener listener) {
    this.disk = disk;
    this.log = log;
    this.cursor = log.open("disk");
    this.divergences = log.divergences();
    this.segment = segment;
    this.position = position;
    this.mark = mark;
    this.listener = listener;
    this.flusher = new LogFlusher(disk, cursor.offset(), position, mark, listener);
    int capacity = HEADER_BYTES + LONGEST_CONTENTS;
    this.bytes = Mem.asByteBuffer(memory.ensure(capacity), capacity);
    this.frame = new LogFrame(segment.generation(), bytes);
    limitWriters();
  }

  void start() {
    cursor.wakeWith(this::wake);
    flusher.start();
    thread.start();
  }

  LogFlusher flusher() {
    return flusher;
  }

  Mark mark() {
    return mark;
  }

  /** The log has grown. */
  void wake() {
    LockSupport.unpark(thread);
  }

  /** The mark is written before any record that is logged after this call. */
  void setMark(Mark next) {
    flusher.expect(next);
    mark = next;
    wake();
  }

  /** Also pauses writers past this offset, or at {@link LogCursor#NOWHERE} ends that. */
  void setCeiling(long offset) {
    ceiling = offset;
    wake();
  }

  /** Call it now and then, so that a log which has gone quiet still says that it is flushed. */
  void tick() {
    if (owesNote()) {
      wake();
    }
  }

  /** Whether the latest pass found no room. */
  boolean isFull() {
    return full;
  }

  /** How long the oldest write or flush that has not returned has taken. */
  long waited(long now) {
    long since = busySince;
    return Math.max(since == 0 ? 0 : now - since, flusher.waited(now));
  }

  /** Does not wait. Nothing that is logged after this call is written. */
  void close() {
    closed = true;
    cursor.close();
    flusher.close();
    wake();
  }

  /** Whether both threads have ended within this time of {@link #close}. */
  boolean awaitEnd(long millis) throws InterruptedException {
    thread.join(millis);
    return !thread.isAlive() && flusher.awaitEnd(millis);
  }

  private void run() {
    try (memory) {
      if (position > segment.position()) {
        adopt(disk.openToWrite(segment.name()));
      }
      while (!closed) {
        limitWriters();
        ReplicationLog.Point end = log.end();
        Mark latest = mark; // Read after the end, so it is no older than any record before that.
        if (log.divergences() != divergences) {
          listener.diverged();
          return;
        } else if (end.offset() == cursor.offset() && isWritten(latest) && !owesNote()) {
          LockSupport.park();
        } else if (!tryPass(end, latest)) {
          awaitRetry();
        }
      }
    } catch (IOException e) {
      listener.failed(e);
    } catch (CancellationException e) {
      // It was closed in the middle of a pass, which leaves a torn tail at worst.
    } catch (RuntimeException | Error e) {
      listener.failed(new IOException(e));
    } finally {
      flusher.lastFileIsDone();
    }
  }

  private void limitWriters() {
    cursor.pauseWritersAfter(Math.min(ceiling, cursor.offset() + LONGEST_LAG));
  }

  @SuppressWarnings("ReferenceEquality") // Each call of setMark is to be written and flushed.
  private boolean isWritten(Mark latest) {
    return latest == writtenMark;
  }

  private boolean owesNote() {
    return toldFlushed < dirtyEnd && flusher.flushedPosition() >= dirtyEnd;
  }

  private void awaitRetry() {
    long until = System.nanoTime() + RETRY_NANOS;
    while (!closed && until - System.nanoTime() > 0) {
      LockSupport.parkNanos(until - System.nanoTime());
    }
  }

  /** Returns false, with the files as they were, if the disk is full. */
  private boolean tryPass(ReplicationLog.Point end, Mark latest) throws IOException {
    long before = position;
    boolean onlyNote = end.offset() == cursor.offset() && isWritten(latest);
    busySince = System.nanoTime();
    try {
      pass(end.offset(), latest, onlyNote);
    } catch (IOException e) {
      if (!DiskSpace.isExhausted(e)) {
        throw e;
      }
      position = before;
      writtenMark = onlyNote ? writtenMark : null;
      if (file != null) {
        file.truncate(position - segment.position());
      }
      full = !onlyNote; // Nobody waits for a note, and toldFlushed says that it was tried.
      listener.full(e);
      return false;
    } finally {
      busySince = 0;
    }
    full = false;
    if (!onlyNote) {
      dirtyEnd = position;
      long from = cursor.offset();
      cursor.moveTo(end);
      // If a replica has none of this yet, its answer will wake the workers.
      if (flusher.written(end.offset(), position, latest) && log.committed() > from) {
        listener.acknowledged();
      }
    }
    return true;
  }

  private void pass(long end, Mark latest, boolean onlyNote) throws IOException {
    long offset = cursor.offset();
    if (onlyNote) {
      write(LogFrame.RECORDS, 0, offset);
      return;
    }
    long size = position - segment.position();
    // It may be the size of one file that is limited, so a full disk gets a new segment too.
    if (file == null || size >= SEGMENT_BYTES || (full && size > 0)) {
      segment = new Segment(segment.generation(), offset, position);
      file = null;
      adopt(disk.create(segment.name()));
    }
    if (position == segment.position()) {
      append(LogFrame.preamble());
      writtenMark = null;
    }
    if (!isWritten(latest)) {
      byte[] json = Json.bytes(latest);
      bytes.put(HEADER_BYTES, json);
      write(LogFrame.MARK, json.length, offset);
      writtenMark = latest;
    }
    while (offset < end) {
      int length = gather(offset, end);
      write(offset + length == end ? LogFrame.RECORDS : LogFrame.PART, length, offset);
      offset += length;
      busySince = System.nanoTime();
    }
  }

  private void adopt(Disk.File opened) {
    file = opened;
    flusher.add(opened);
  }

  /** Copies as much as one frame takes, and returns how much that is. */
  private int gather(long from, long end) {
    long to = Math.min(end, from + LONGEST_CONTENTS);
    for (copied = 0; from + copied < to; ) {
      if (log.read(from + copied, to, copier) < 0) {
        break;
      }
    }
    // Whoever restarts the log closes the writer first, so this copy is of the right history.
    if (closed) {
      throw new CancellationException();
    } else if (from + copied < to) {
      throw new IllegalStateException("the log has dropped what its cursor kept");
    }
    return copied;
  }

  private void copy(long address, int length) {
    Mem.copy(address, memory.address() + HEADER_BYTES + copied, length);
    copied += length;
  }

  private void write(int kind, int length, long offset) throws IOException {
    long flushed = flusher.flushedPosition();
    toldFlushed = flushed;
    append(frame.seal(kind, length, offset, flushed, position));
  }

  private void append(ByteBuffer piece) throws IOException {
    if (closed || file == null) {
      throw new CancellationException();
    }
    int length = piece.remaining();
    file.write(piece, position - segment.position());
    position += length;
  }
}
