package io.holdfast.ops.load;

import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Slots;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Takes commands from one thread, and has another apply them in batches. A batch is whatever has
 * gathered while the last was on its way, so a trickle is not delayed and a flood goes in bulk.
 *
 * <p>Any method throws {@link Failure} once a command has failed or the destination is gone. {@link
 * #add} waits while the queue is full.
 */
public final class Loader implements AutoCloseable {
  /** For a command whose keys the caller does not know. Each shard takes what is its own. */
  public static final int ANY_SLOT = -1;

  /** For a command without keys, such as FLUSHALL, which every shard runs. */
  public static final int EVERY_SHARD = -2;

  /** Commands run at the destination's own time unless they are given an earlier one. */
  private static final long NOW = Long.MAX_VALUE;

  /** Changes are queued through a failover, to spare the source. A file or a snapshot can wait. */
  private static final long QUEUED_CHANGES = 64 << 20;

  private static final long QUEUED_VALUES = 4 * Batch.FULL_BYTES;
  private static final int LONGEST_COMMAND = 512 << 20;

  private final Sink sink;
  private final Runnable cleanUp;
  private final Thread applier = Thread.ofPlatform().daemon().name("loader").unstarted(this::run);
  private final Deque<Batch> queue = new ArrayDeque<>();
  private @Nullable Batch open;
  private long queuedBytes;
  private String history;
  private long offset;
  private int database;
  private long time;
  private Cursor applied;
  private @Nullable RuntimeException failure;

  private Loader(Sink sink, Cursor from, Runnable cleanUp) {
    this.sink = sink;
    this.cleanUp = cleanUp;
    history = from.history();
    offset = from.offset();
    database = from.database();
    time = from.isInSnapshot() ? NOW : from.time();
    applied = from;
  }

  /** A load that nobody will resume. It leaves no mark behind. */
  public static Loader into(Destination destination) throws InterruptedException {
    if (!destination.isHoldfast()) {
      Sink sink = new PlainSink(destination, destination.masters().getFirst().address());
      return new Loader(sink, Cursor.START, () -> {}).start();
    }
    String name = "load:" + UUID.randomUUID();
    BitSet slots = new BitSet();
    slots.set(0, Slots.COUNT);
    Sink sink = new MarkedSink(destination, name, Progress.none(slots));
    return new Loader(sink, Cursor.START, () -> unmark(destination, name)).start();
  }

  /** A load of some slots that can be resumed by its name. Commands for others are dropped. */
  public static Loader named(Destination destination, String name, BitSet slots) {
    return resume(destination, name, Progress.none(slots));
  }

  /** Goes on from {@link Progress#least}. Commands that a slot already has are dropped. */
  public static Loader resume(Destination destination, String name, Progress progress) {
    return new Loader(new MarkedSink(destination, name, progress), progress.least(), () -> {})
        .start();
  }

  private Loader start() {
    applier.start();
    return this;
  }

  /** Sets the time for what follows, which decides what counts as expired. */
  public synchronized void runAt(long epochMillis) {
    if (time == NOW) {
      seal();
    }
    time = epochMillis;
  }

  /** Adds one command of a file or a snapshot, as RESP. */
  public synchronized void add(int database, int slot, byte[] bytes, int from, int length) {
    addChange(offset + 1, database, slot, bytes, from, length);
  }

  /** Adds one of a source's changes, which ends at this offset of its history. */
  public synchronized void addChange(
      long endOffset, int database, int slot, byte[] bytes, int from, int length) {
    if (length > LONGEST_COMMAND) {
      throw new Failure("the copy is incomplete: a command or a stream is larger than 512 MB");
    }
    while (failure != null || queuedBytes > (endOffset < 0 ? QUEUED_VALUES : QUEUED_CHANGES)) {
      await();
    }
    // A flush may be sent twice if slots move, which does no harm if nothing comes with it.
    if (slot == EVERY_SHARD || (open != null && open.size() > Batch.FULL_BYTES - length)) {
      seal();
    }
    batch().add(database, slot, endOffset, bytes, from, length);
    offset = endOffset;
    this.database = database;
    if (slot == EVERY_SHARD) {
      seal();
    }
  }

  /** Moves on to a place in the source's history, with no change to apply. */
  public synchronized void skipTo(String history, long offset, int database) {
    check();
    batch();
    this.history = history;
    this.offset = offset;
    this.database = database;
  }

  /** The end of what every shard has acknowledged. */
  public synchronized Cursor applied() {
    check();
    return applied;
  }

  /** Waits until all that was added has been acknowledged. */
  public synchronized void finish() {
    while (failure != null || open != null || !queue.isEmpty()) {
      await();
    }
  }

  private Batch batch() {
    if (open == null) {
      open = new Batch(time);
      notifyAll();
    }
    return open;
  }

  private void seal() {
    if (open != null) {
      open.endAt(new Cursor(history, offset, database, time));
      queuedBytes += open.size();
      queue.add(open);
      open = null;
    }
  }

  private void check() {
    if (failure != null) {
      throw failure;
    }
  }

  @SuppressWarnings("WaitNotInLoop") // Its callers loop.
  private void await() {
    check();
    try {
      wait();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure("the copy is incomplete: it was interrupted", e);
    }
  }

  private void run() {
    try (sink) {
      while (true) {
        sink.apply(next());
        done();
      }
    } catch (InterruptedException e) {
      fail(new Failure("the load was closed", e));
    } catch (RuntimeException e) {
      fail(e);
    }
  }

  private synchronized Batch next() throws InterruptedException {
    while (queue.isEmpty() && open == null) {
      wait();
    }
    if (queue.isEmpty()) {
      seal();
    }
    return queue.element();
  }

  private synchronized void done() throws InterruptedException {
    Batch batch = queue.remove();
    queuedBytes -= batch.size();
    applied = batch.end();
    notifyAll();
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  private synchronized void fail(RuntimeException cause) {
    failure = cause;
    notifyAll();
  }

  private static void unmark(Destination destination, String name) {
    try {
      Marks.remove(destination, name::equals);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Drops what has not been sent, and returns once nothing more will be. */
  @Override
  public void close() {
    applier.interrupt();
    try {
      applier.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    cleanUp.run();
  }
}
