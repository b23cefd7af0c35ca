package io.holdfast.node.disk;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that flushes what a {@link LogWriter} has written, and the rule for what may be
 * acknowledged.
 *
 * <p>A write is acknowledged as soon as it is written, with two exceptions, in which it waits for
 * its flush. One is while a mark that {@link Mark#promisesFlushes} may be the last on disk. The
 * other is while an earlier write has gone unflushed for 0.2 s, which is how a slow disk is kept
 * from losing more than that.
 *
 * <p>A flush that fails is never tried again: the system may have dropped the pages, and would
 * report success the second time.
 */
@SuppressWarnings("ReferenceEquality") // Equal marks may have another between them on disk.
final class LogFlusher {
  private static final Logger LOG = LoggerFactory.getLogger(LogFlusher.class);
  private static final long DELAY = MILLISECONDS.toNanos(100);
  private static final long LONGEST_UNFLUSHED = MILLISECONDS.toNanos(200);

  private final Disk disk;
  private final LogWriter.Listener listener;
  private final Thread thread =
      Thread.ofPlatform().name("log-flusher").daemon().unstarted(this::run);

  /** The last is being written. The others are closed after their next flush. */
  private final List<Disk.File> files = new ArrayList<>();

  private boolean hasNewFile;
  private boolean writerIsDone;
  private boolean closed;
  private Mark expectedMark;
  private @Nullable Mark writtenMark;
  private @Nullable Mark flushedMark;
  private boolean flushesEach = true;
  private boolean hurried;
  private long writtenPosition;

  /** When the oldest write was made that no flush has begun for, and that none has ended for. */
  private long waitingSince;

  private long unflushedSince;

  private volatile long written;
  private volatile long acknowledged;
  private volatile long flushed;
  private volatile long flushedPosition;
  private volatile long busySince;

  LogFlusher(Disk disk, long offset, long position, Mark mark, LogWriter.Listener listener) {
    this.disk = disk;
    this.listener = listener;
    this.expectedMark = mark;
    written = offset;
    acknowledged = offset;
    flushed = offset;
    flushedPosition = position;
  }

  void start() {
    thread.start();
  }

  long acknowledged() {
    return acknowledged;
  }

  long written() {
    return written;
  }

  long flushed() {
    return flushed;
  }

  long flushedPosition() {
    return flushedPosition;
  }

  synchronized boolean hasFlushedMark() {
    return flushedMark == expectedMark;
  }

  /** Flushes what has been written without the usual delay. */
  synchronized void hurry() {
    hurried = true;
    notifyAll();
  }

  long waited(long now) {
    long since = busySince;
    return since == 0 ? 0 : now - since;
  }

  /** This mark is about to be written. */
  synchronized void expect(Mark mark) {
    expectedMark = mark;
    if (mark.promisesFlushes() && !flushesEach) {
      flushesEach = true;
      acknowledged = flushed;
    }
  }

  synchronized void add(Disk.File file) {
    files.add(file);
    hasNewFile = true;
  }

  /** Returns whether that much may be acknowledged at once. */
  synchronized boolean written(long offset, long position, Mark mark) {
    long now = System.nanoTime();
    written = offset;
    writtenPosition = position;
    hurried |= mark != writtenMark;
    writtenMark = mark;
    unflushedSince = unflushedSince == 0 ? now : unflushedSince;
    if (waitingSince == 0 || hurried) {
      waitingSince = waitingSince == 0 ? now : waitingSince;
      notifyAll();
    }
    return acknowledgeWritten(now);
  }

  private boolean acknowledgeWritten(long now) {
    if (flushesEach
        || closed
        || (unflushedSince != 0 && now - unflushedSince > LONGEST_UNFLUSHED)) {
      return false;
    }
    acknowledged = written;
    return true;
  }

  synchronized void lastFileIsDone() {
    writerIsDone = true;
    notifyAll();
  }

  synchronized void close() {
    closed = true;
    notifyAll();
  }

  boolean awaitEnd(long millis) throws InterruptedException {
    thread.join(millis);
    return !thread.isAlive();
  }

  private void run() {
    try {
      while (awaitWork()) {
        long began = System.nanoTime();
        flush();
        long took = System.nanoTime() - began;
        listener.acknowledged();
        listener.flushed(took);
      }
    } catch (IOException e) {
      close();
      listener.failed(e);
    } catch (InterruptedException | RuntimeException | Error e) {
      close();
      listener.failed(new IOException(e));
    } finally {
      busySince = 0;
      closeFiles();
    }
  }

  private synchronized boolean awaitWork() throws InterruptedException {
    while (!closed) {
      long left = flushesEach || hurried ? 0 : waitingSince + DELAY - System.nanoTime();
      if (waitingSince == 0) {
        wait();
      } else if (left > 0) {
        NANOSECONDS.timedWait(this, left);
      } else {
        return true;
      }
    }
    return false;
  }

  private void flush() throws IOException {
    List<Disk.File> open;
    boolean directoryToo;
    long offset;
    long position;
    Mark mark;
    synchronized (this) {
      open = List.copyOf(files);
      directoryToo = hasNewFile;
      offset = written;
      position = writtenPosition;
      mark = writtenMark;
      hasNewFile = false;
      hurried = false;
      waitingSince = 0;
    }
    for (Disk.File file : open) {
      busySince = System.nanoTime();
      file.flush();
    }
    if (directoryToo) {
      disk.flushDirectory();
    }
    for (Disk.File finished : open.subList(0, open.size() - 1)) {
      finished.close();
    }
    busySince = 0;
    synchronized (this) {
      files.subList(0, open.size() - 1).clear();
      flushed = offset;
      flushedPosition = position;
      flushedMark = mark;
      unflushedSince = waitingSince;
      flushesEach &= !hasFlushedMark() || expectedMark.promisesFlushes();
      acknowledged = Math.max(acknowledged, offset);
      acknowledgeWritten(System.nanoTime());
    }
  }

  private void closeFiles() {
    try {
      synchronized (this) {
        while (!writerIsDone) {
          wait();
        }
      }
      for (Disk.File file : files) {
        file.close();
      }
    } catch (IOException | InterruptedException e) {
      LOG.debug("Cannot close a segment", e);
    }
  }
}
