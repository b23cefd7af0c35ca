package io.holdfast.ops.importer;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.node.rdb.RdbException;
import io.holdfast.ops.load.CommandReader;
import io.holdfast.ops.load.Cursor;
import io.holdfast.ops.load.Loader;
import io.holdfast.ops.load.Progress;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.SlotRange;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Follows one master as its replica, and passes its snapshot and changes to a loader. One thread
 * reads the link; another tells the master how far we are, and asks how far it is.
 */
final class Follower implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(100);

  /** The changes that the destination lacks cannot be had. Only a new copy can mend that. */
  static final class Broken extends RuntimeException {
    private static final long serialVersionUID = 1;

    Broken(String why) {
      super(why);
    }
  }

  private final Source source;
  private final Loader loader;
  private final Rebuilder rebuilder;
  private final boolean hasEverySlot;
  private final Timeline timeline = new Timeline();
  private final CountDownLatch mayLoad = new CountDownLatch(1);
  private final Thread reader = Thread.ofPlatform().daemon().name("follow").unstarted(this::follow);
  private final Thread pulse = Thread.ofPlatform().daemon().name("pulse").unstarted(this::pulse);

  /** The reader's place. A slot may already be as far as {@code furthest}. */
  private Cursor read;

  private final Cursor furthest;

  private volatile Address address;
  private volatile @Nullable ReplicationLink link;
  private volatile boolean accepted;
  private volatile boolean closed;
  private volatile long lastWrite = System.nanoTime();
  private volatile @Nullable String trouble;
  private volatile @Nullable RuntimeException failure;

  /** Guards {@link #ending}, so that the reader stops between transactions. */
  private final Object boundary = new Object();

  private boolean inTransaction;
  private boolean ending;

  Follower(
      Source source, Source.Master master, Loader loader, Tally tally, @Nullable Progress from) {
    this.source = source;
    this.loader = loader;
    this.rebuilder = new Rebuilder(loader, tally);
    this.hasEverySlot = master.slots().equals(List.of(SlotRange.ALL));
    this.address = master.address();
    this.read = loader.applied();
    this.furthest = from == null ? read : from.furthest();
  }

  void start() {
    reader.start();
    pulse.start();
  }

  /** Whether the master has agreed to send. A snapshot then waits for {@link #load}. */
  boolean isAccepted() {
    check();
    return accepted;
  }

  void load() {
    mayLoad.countDown();
  }

  boolean isLoading() {
    check();
    return loader.applied().isInSnapshot();
  }

  /** Why there is no link, or null if there is one. */
  @Nullable String trouble() {
    return trouble;
  }

  Duration lag() {
    return timeline.lag(loader.applied().offset());
  }

  /** Whether the destination has all that the master had at this {@link System#nanoTime}. */
  boolean hasAllUpTo(long nanoTime) {
    check();
    return timeline.isCovered(nanoTime, loader.applied().offset());
  }

  /** When the last change came that cannot have been an expiry. */
  long lastWrite() {
    return lastWrite;
  }

  /** After a failover. */
  void redirect(Address master) {
    if (!master.equals(address)) {
      address = master;
      disconnect();
    }
  }

  /** Takes no more changes, unless a transaction is half read: then it returns false. */
  boolean tryEnd() {
    synchronized (boundary) {
      ending = true;
      if (inTransaction) {
        return false;
      }
    }
    loader.finish();
    return true;
  }

  private void check() {
    RuntimeException cause = failure;
    if (cause != null) {
      throw cause;
    }
  }

  private void follow() {
    try {
      while (!closed) {
        try (var opened = new ReplicationLink(source, address)) {
          link = opened;
          follow(opened);
          return;
        } catch (IOException | UncheckedIOException | RdbException e) {
          lost(e);
        }
        Thread.sleep(PAUSE);
      }
    } catch (InterruptedException e) {
      failure = new Failure("the import was closed", e);
    } catch (RuntimeException e) {
      failure = e;
    }
  }

  private void lost(Exception cause) {
    link = null;
    if (cause instanceof RdbException bad && bad.reason() != RdbException.Reason.TRUNCATED) {
      throw new Failure("the source's snapshot cannot be imported: " + bad.getMessage(), bad);
    }
    if (accepted && read.isInSnapshot()) {
      throw new Broken("the link broke during the snapshot (" + cause.getMessage() + ")");
    }
    trouble = String.valueOf(cause.getMessage());
  }

  private void follow(ReplicationLink opened) throws IOException, InterruptedException {
    long time;
    try (ServerConnection master = source.open(address)) {
      time = timeline.sample(master);
    }
    ReplicationLink.Start start = opened.start(read.history(), read.offset());
    if (!read.isInSnapshot() && start.snapshot()) {
      throw new Broken("the source no longer has the changes that are missing");
    }
    if (read.offset() < furthest.offset() && !start.history().equals(furthest.history())) {
      throw new Broken("the source has failed over, and may have lost changes that were copied");
    }
    accepted = true;
    trouble = null;
    long from = start.snapshot() ? time : read.time();
    if (start.snapshot()) {
      mayLoad.await();
      loader.runAt(time);
    }
    opened.read(
        start,
        rebuilder,
        commands -> {
          int database = start.snapshot() ? rebuilder.selectedDatabase() : read.database();
          read = new Cursor(start.history(), start.offset(), database, from);
          loader.skipTo(read.history(), read.offset(), database);
          while (commands.next()) {
            if (!take(commands, start.offset() + commands.offset())) {
              return;
            }
          }
          throw new EOFException("the source closed the connection");
        });
  }

  /** Returns false if it is time to end. */
  private boolean take(CommandReader command, long begins) {
    Change change = Change.of(command);
    if (change == Change.MIGRATION || (change == Change.FLUSH && !hasEverySlot)) {
      throw new Broken(change == Change.FLUSH ? "a master was flushed" : "the source moves slots");
    }
    int database = change == Change.SELECT ? Limits.database(command.word(1)) : read.database();
    long time = timeline.timeAt(begins, read.time());
    synchronized (boundary) {
      if (ending && !inTransaction) {
        return false;
      }
      inTransaction = change == Change.MULTI || (inTransaction && change != Change.EXEC);
      read = new Cursor(read.history(), begins + command.length(), database, time);
      loader.runAt(time);
      if (change.isData()) {
        loader.addChange(
            read.offset(),
            database,
            change.slot(),
            command.bytes(),
            command.start(),
            command.length());
      } else {
        loader.skipTo(read.history(), read.offset(), database);
      }
    }
    if (change.isData() && change != Change.DELETION) {
      lastWrite = System.nanoTime();
    }
    return true;
  }

  private void pulse() {
    try {
      while (!closed) {
        Address asked = address;
        try (ServerConnection master = source.open(asked)) {
          while (asked.equals(address)) {
            timeline.sample(master);
            signal();
            Thread.sleep(PAUSE);
          }
        } catch (IOException | UncheckedIOException | ServerException e) {
          Thread.sleep(PAUSE); // The reader reports what is wrong with the master.
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      failure = e;
    }
  }

  private void signal() throws IOException {
    ReplicationLink current = link;
    Cursor applied = loader.applied();
    if (current == null || !current.isStarted()) {
      return;
    }
    if (applied.isInSnapshot()) {
      current.keepAlive();
    } else {
      current.acknowledge(applied.offset());
    }
  }

  private void disconnect() {
    ReplicationLink current = link;
    if (current != null) {
      current.close();
    }
  }

  @Override
  public void close() {
    closed = true;
    reader.interrupt();
    pulse.interrupt();
    disconnect();
    loader.close();
  }
}
