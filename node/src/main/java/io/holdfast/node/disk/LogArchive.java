package io.holdfast.node.disk;

import io.holdfast.node.memory.Buffer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Reads the log from its files, for one replica that is further behind than the log in memory
 * reaches. It keeps one piece ready, on a thread of its own, so the worker that asks never waits.
 */
public final class LogArchive implements AutoCloseable {
  private static final int PIECE_BYTES = 1 << 20;

  private final Disk disk;
  private final Generation generation;
  private final Runnable onReady;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().name("log-reader").daemon().factory());

  /** These three belong to the reading thread. */
  private @Nullable LogReader reader;

  private long readable;
  private long offset;

  private @Nullable Buffer ready;
  private @Nullable IOException failure;
  private boolean closed;

  LogArchive(Disk disk, Generation generation, long from, Runnable onReady) {
    this.disk = disk;
    this.generation = generation;
    this.offset = from;
    this.onReady = onReady;
    thread.execute(this::read);
  }

  /** Returns the next bytes, which the caller closes, or null until {@code onReady} has run. */
  public synchronized @Nullable Buffer poll() throws IOException {
    if (failure != null) {
      throw failure;
    }
    Buffer piece = ready;
    if (piece != null) {
      ready = null;
      thread.execute(this::read);
    }
    return piece;
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      if (ready != null) {
        ready.close();
      }
      thread.execute(this::closeReader);
      thread.shutdown();
    }
  }

  private void read() {
    try (Buffer piece = new Buffer()) {
      if (reader == null || offset == readable) {
        closeReader();
        readable = generation.flusher().written(); // Its segments are all in the list below.
        List<Segment> segments = Segment.from(offset, Segment.list(disk, generation.id()));
        if (segments.isEmpty()) {
          throw new IOException("the log on disk does not reach back to offset " + offset);
        }
        reader = new LogReader(disk, segments);
      }
      offset = reader.copy(offset, readable, PIECE_BYTES, piece);
      deliver(piece, null);
    } catch (IOException e) {
      deliver(new Buffer(), e);
    }
  }

  private synchronized void deliver(Buffer piece, @Nullable IOException problem) {
    if (!closed) {
      ready = piece.detach();
      failure = problem;
      onReady.run();
    }
  }

  private void closeReader() {
    try (LogReader _ = reader) {
      reader = null;
    } catch (IOException e) {
      deliver(new Buffer(), e);
    }
  }
}
