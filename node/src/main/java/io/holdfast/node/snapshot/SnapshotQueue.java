package io.holdfast.node.snapshot;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.server.Worker;
import io.holdfast.node.state.ReplicatedState;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.MovingKeys;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.store.Store;
import io.holdfast.node.store.StringRun;
import io.holdfast.protocol.cluster.FormatLevel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot as a queue of commands, for a replica or a file to take at its own pace.
 *
 * <p>The walk rests while a little is queued. Writers add what they are about to change, and are
 * paused between commands while a lot is queued: so the queue is bounded, and the snapshot ends.
 *
 * <p>The writer of a large value waits for the walk instead, which then has half of the queue
 * however much the others add. If a large value has to be saved at once after all, it makes one
 * piece. One such piece at a time does not count, so that it pauses nobody.
 */
public final class SnapshotQueue implements AutoCloseable {
  private static final long PIECE_BYTES = 128 << 10;
  private static final long WALK_RESTS_AT = 1 << 20;
  private static final long WRITERS_PAUSE_AT = 4 << 20;
  private static final long LARGEST_PIECE = 256 << 20;

  /** Counts keys by database. */
  public interface Counter {
    void add(int db, long keys);
  }

  /** Writes a value, a part at a time. */
  interface Encoder {
    /** Returns the cursor of the next part, or {@link Snapshot#DONE}. */
    long encode(Entry entry, long cursor);
  }

  private final Engine engine;
  private final Worker worker;
  private final Walk walk;
  private final MovingKeys.Test wanted;
  private final Counter counter;
  private final Reply open = new Reply(new Buffer());
  private final Encoder encoder;
  private final Deque<Buffer> pieces = new ArrayDeque<>();
  private volatile long queuedBytes;

  /** What the walk may add for a writer that waits, though it would otherwise rest. */
  private volatile long walkCredit;

  private @Nullable Buffer uncounted;
  private int db = -1;
  private long now;
  private boolean behind;
  private boolean ended;
  private boolean closed;

  /** Begins a snapshot of this moment, at which the caller holds every partition. */
  public SnapshotQueue(Worker worker, Executor executor) {
    this(worker, executor, executor.engine().shardState().all(), (_, _) -> true, (_, _) -> {});
    if (engine.admission().level().allows(FormatLevel.SECOND)) {
      announceKeys();
    }
  }

  /**
   * The same for part of the data. {@code wanted} is asked once about each key, and {@code counter}
   * hears of those that it takes, on any thread.
   */
  public SnapshotQueue(
      Worker worker,
      Executor executor,
      List<ReplicatedState> states,
      MovingKeys.Test wanted,
      Counter counter) {
    this(
        worker, executor.keyspace(), states, wanted, counter, out -> new ValueEncoder(out)::encode);
  }

  /** The same from inside a command. */
  SnapshotQueue(
      Worker worker,
      Keyspace keyspace,
      List<ReplicatedState> states,
      MovingKeys.Test wanted,
      Counter counter,
      Function<Reply, Encoder> encoding) {
    this.encoder = encoding.apply(open);
    this.counter = counter;
    this.wanted = wanted;
    this.engine = worker.engine();
    this.worker = worker;
    states.forEach(state -> state.writeTo(open));
    this.walk = new Walk(worker, keyspace, new Filler());
    walk.start();
  }

  /**
   * Adds a command that has just run, with its keys still locked. It saved them before it changed
   * them, so it follows their values in the queue.
   */
  public synchronized void append(int commandDb, long commandTime, Args command) {
    if (!closed) {
      enter(commandDb, commandTime);
      command.writeTo(open);
      sealIfFull();
    }
  }

  /** Adds the commands that give a key its present value, or none, whatever it had before. */
  public synchronized void appendWhole(Entry entry) {
    if (closed) {
      return;
    }
    enter(entry.db(), now);
    open.array(2);
    open.bulk("DEL");
    open.bulk(entry.keyAddress(), entry.keyLength());
    sealIfFull();
    if (entry.exists()) {
      encodeRest(entry.db(), entry, 0);
    }
  }

  /** Returns how many pieces hold everything saved so far. */
  public synchronized int seal() {
    if (!open.buffer().isEmpty()) {
      Buffer piece = open.buffer().detach();
      queuedBytes += piece.size();
      pieces.add(piece);
      if (uncounted == null && piece.size() > Snapshot.LARGE) {
        uncounted = piece;
      }
      notifyAll();
    }
    return pieces.size();
  }

  /** Returns the next piece, which the caller closes, or null if none is ready. */
  public synchronized @Nullable Buffer poll() {
    Buffer piece = pieces.poll();
    if (piece != null) {
      boolean wasResting = walkRests();
      queuedBytes -= piece.size();
      walkCredit = walk.isAwaited() ? Math.min(walkCredit + piece.size() / 2, PIECE_BYTES) : 0;
      if (piece.equals(uncounted)) {
        uncounted = null;
      }
      reviewBehind();
      if (wasResting && !walkRests()) {
        worker.wake();
      }
    }
    return piece;
  }

  /** Waits for the next piece. Returns null at the end, or once it has been closed. */
  public synchronized @Nullable Buffer take() throws InterruptedException {
    while (pieces.isEmpty() && !ended && !closed) {
      wait();
    }
    return poll();
  }

  /** Whether every piece has been taken. */
  public synchronized boolean isDrained() {
    return ended && pieces.isEmpty();
  }

  /** Whether writers are waiting for this snapshot: all of them, or those of a large value. */
  public synchronized boolean isBehind() {
    return behind || walk.isAwaited();
  }

  @Override
  public synchronized void close() {
    if (!ended && !closed) {
      walk.cancel();
    }
    closed = true;
    notifyAll();
    pieces.forEach(Buffer::close);
    pieces.clear();
    open.buffer().close();
    setBehind(false);
  }

  private synchronized long encode(int entryDb, Entry entry, long cursor) {
    if (closed) {
      return Snapshot.DONE;
    }
    enter(entryDb, now);
    long next = encoder.encode(entry, cursor);
    sealIfFull();
    return next;
  }

  private synchronized void encodeRest(int entryDb, Entry entry, long cursor) {
    if (closed) {
      return;
    }
    enter(entryDb, now);
    for (long next = cursor; next != Snapshot.DONE; ) {
      next = encoder.encode(entry, next);
      if (open.buffer().size() >= LARGEST_PIECE) {
        seal();
      }
    }
    sealIfFull();
    reviewBehind();
  }

  private synchronized void encode(int stringsDb, StringRun strings) {
    if (!closed) {
      counter.add(stringsDb, strings.count());
      enter(stringsDb, now);
      ValueEncoder.encode(strings, open);
      sealIfFull();
    }
  }

  /** Lets the reader size its indexes once. */
  private synchronized void announceKeys() {
    for (int each = 0; each < Store.DATABASES; each++) {
      long keys = engine.store().items(each);
      if (keys > 0) {
        enter(each, now);
        open.array(2);
        open.bulk(SnapshotCommands.KEY_COUNT);
        open.bulkLong(keys);
      }
    }
  }

  private void enter(int nextDb, long nextNow) {
    if (nextDb != db || nextNow != now) {
      db = nextDb;
      now = nextNow;
      ReplicationLog.writeContext(open, db, now);
    }
  }

  private void sealIfFull() {
    if (open.buffer().size() >= PIECE_BYTES) {
      seal();
      reviewBehind();
    }
  }

  private boolean walkRests() {
    return queuedBytes >= WALK_RESTS_AT && (walkCredit <= 0 || !walk.isAwaited());
  }

  private void reviewBehind() {
    setBehind(queuedBytes - (uncounted == null ? 0 : uncounted.size()) > WRITERS_PAUSE_AT);
  }

  private void setBehind(boolean isBehind) {
    if (isBehind != behind) {
      behind = isBehind;
      engine.log().snapshotIsBehind(isBehind);
    }
  }

  private final class Filler implements Walk.Target, Snapshot.BulkSink {
    @Override
    public void save(int stringsDb, StringRun strings) {
      encode(stringsDb, strings);
    }

    @Override
    public long save(int entryDb, Entry entry, long cursor) {
      synchronized (SnapshotQueue.this) {
        if (cursor == 0 && !closed) {
          counter.add(entryDb, 1);
        }
        return encode(entryDb, entry, cursor);
      }
    }

    @Override
    public void saveRest(int entryDb, Entry entry, long cursor) {
      encodeRest(entryDb, entry, cursor);
    }

    @Override
    public boolean wants(long key, int length) {
      return wanted.matches(key, length);
    }

    @Override
    public boolean hasEnough() {
      return walkRests();
    }

    @Override
    public void stepped() {
      if (walkCredit > 0) {
        synchronized (SnapshotQueue.this) {
          walkCredit -= ValueEncoder.PART_BYTES;
        }
      }
    }

    @Override
    public void end() {
      synchronized (SnapshotQueue.this) {
        seal();
        ended = true;
        SnapshotQueue.this.notifyAll();
      }
    }
  }
}
