package io.holdfast.node.log;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.text.RespWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * The latest changes, as one stream of bytes with offsets that a master and its replicas share.
 *
 * <p>A record is a RESP command that replays the change. Three records are about the others:
 *
 * <ul>
 *   <li>{@code HF.AT db now} sets the database and the time for what follows. A replica runs each
 *       command at the master's time, so a relative expiry comes out the same.
 *   <li>{@code HF.ATOMIC bytes} says that the next so many bytes apply together or not at all.
 *   <li>{@code HF.DIVERGED} says that the master changed something that it could not log. Nothing
 *       replays past it, so its replicas sync in full.
 * </ul>
 *
 * <p>Every node has a log, but records its commands only while some reader has a {@link LogCursor}
 * open. An append never waits or fails. The log keeps its backlog, more while a record larger than
 * that is passing through, and everything from the slowest cursor on. Writers are paused between
 * commands while it {@link #isBehind}, which is what bounds that last part.
 *
 * <p>A record has committed once every {@link Acknowledger} has it, and no reply that depends on it
 * leaves before.
 */
public final class ReplicationLog implements AutoCloseable {
  public static final String AT = "HF.AT";
  public static final String ATOMIC = "HF.ATOMIC";
  public static final String DIVERGED = "HF.DIVERGED";

  /** The database and time that hold at some offset. */
  public record Context(int db, long now) {
    public static final Context NONE = new Context(-1, 0);
  }

  /** The end of a whole record, with the context that holds there. */
  public record Point(long offset, Context context) {}

  /** Takes a run of the log's bytes, which it must copy before it returns. */
  public interface Reader {
    void accept(long address, int length);
  }

  private static final int SEGMENT = 256 << 10;
  private static final int SPARE_SEGMENTS = 4;
  private static final long LARGE_RECORD_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final long budget;
  private final List<Buffer> segments = new ArrayList<>();
  private final Deque<Buffer> spare = new ArrayDeque<>();
  private final RespWriter markers = new RespWriter(new Buffer());

  /** Where the next byte goes, and how many more fit in that segment. */
  private long at;

  private int room;
  private int db = Context.NONE.db();
  private long now;
  private long largeRecordBytes;
  private long largeRecordEnd;
  private long largeRecordTime;

  private volatile long start;
  private volatile long tail;
  private volatile long cutOffBefore;
  private volatile LogCursor[] cursors = {};
  private volatile Acknowledger[] acknowledgers = {};
  private final AtomicInteger divergences = new AtomicInteger();
  private final AtomicInteger snapshotsBehind = new AtomicInteger();

  /** {@code budget} is the backlog: how much to keep for readers that have no cursor yet. */
  public ReplicationLog(long budget) {
    this.budget = budget;
  }

  /** The lowest offset that can still be read. */
  public long start() {
    return start;
  }

  /** No replica may be sent the log from before this offset. Read it after the tail. */
  public long cutOffBefore() {
    return cutOffBefore;
  }

  /** Has every replica sync in full, rather than be sent what is appended next. */
  public synchronized void cutOffReplicas() {
    cutOffBefore = tail + 1;
  }

  /** Always the end of a whole record. */
  public long tail() {
    return tail;
  }

  public long budget() {
    return budget;
  }

  /**
   * Opens a cursor at the tail. If it may be the first or, when it is closed, the last, the caller
   * holds every partition: a command is logged whole or not at all.
   */
  public synchronized LogCursor open(String name) {
    LogCursor cursor = new LogCursor(this, name, end());
    cursors = Stream.concat(Arrays.stream(cursors), Stream.of(cursor)).toArray(LogCursor[]::new);
    return cursor;
  }

  synchronized void forget(LogCursor cursor) {
    cursors = Arrays.stream(cursors).filter(open -> !open.equals(cursor)).toArray(LogCursor[]::new);
  }

  /** Whether anyone reads the log. If not, commands need write no record. */
  public boolean isRecording() {
    return cursors.length != 0;
  }

  /** Wakes the readers that have more to read. A worker calls it once for a batch of commands. */
  public void wakeReaders() {
    for (LogCursor cursor : cursors) {
      if (cursor.offset() < tail) {
        cursor.wake();
      }
    }
  }

  /** A {@link #DIVERGED} record is about to be appended. */
  public void noteDivergence() {
    divergences.incrementAndGet();
  }

  /** Rises before each {@link #DIVERGED} record, for a reader that does not parse the log. */
  public int divergences() {
    return divergences.get();
  }

  /** Makes replies wait for this too. */
  public synchronized void await(Acknowledger acknowledger) {
    acknowledgers =
        Stream.concat(Arrays.stream(acknowledgers), Stream.of(acknowledger))
            .toArray(Acknowledger[]::new);
  }

  public synchronized void stopAwaiting(Acknowledger acknowledger) {
    acknowledgers =
        Arrays.stream(acknowledgers)
            .filter(other -> !other.equals(acknowledger))
            .toArray(Acknowledger[]::new);
  }

  /** Replies that saw nothing past this offset may leave. Read it afresh each time: it can fall. */
  public long committed() {
    long least = Long.MAX_VALUE;
    for (Acknowledger acknowledger : acknowledgers) {
      least = Math.min(least, acknowledger.acknowledged());
    }
    // A reply that saw nothing, such as PING's, need not wait for a replica's first word.
    return Math.max(0, least);
  }

  /** Whether writers must pause, for a reader of the log or a snapshot to catch up. */
  public boolean isBehind() {
    for (LogCursor cursor : cursors) {
      if (isHeldUpBy(cursor)) {
        return true;
      }
    }
    return snapshotsBehind.get() > 0;
  }

  /** Whether writers must pause for this cursor. */
  public boolean isHeldUpBy(LogCursor cursor) {
    long limit = cursor.writeLimit();
    return limit != LogCursor.NOWHERE && tail > limit;
  }

  /** One snapshot has fallen behind the writers, or has caught up again. */
  public void snapshotIsBehind(boolean behind) {
    snapshotsBehind.addAndGet(behind ? 1 : -1);
  }

  /** Appends one command, and returns the offset of its end. */
  public synchronized long append(int db, long now, long address, long length) {
    long before = enter(db, now);
    return finish(before, address, length);
  }

  /** Appends commands that apply together. They start in one database and may end in another. */
  public synchronized long appendAtomic(
      int firstDb, int lastDb, long now, long address, long length) {
    long before = enter(firstDb, now);
    markers.array(2);
    markers.bulk(ATOMIC);
    markers.bulkLong(length);
    db = lastDb;
    return finish(before + writeMarkers(), address, length);
  }

  /** Appends whole records that came from the master, with the context that they leave. */
  public synchronized void appendCopy(long address, long length, int db, long now) {
    this.db = db;
    this.now = now;
    finish(0, address, length);
  }

  /** Appends records that came from another shard, between the contexts before and after them. */
  public synchronized void appendImported(
      Context before, long address, long length, Context after) {
    long written = enter(before.db(), before.now());
    db = after.db();
    now = after.now();
    finish(written, address, length);
  }

  /** Appends a record that changes no key. */
  public synchronized long appendContext(long now) {
    db = Context.NONE.db();
    return append(0, now, 0, 0);
  }

  public synchronized Context context() {
    return new Context(db, now);
  }

  /** The tail and its context, read together. */
  public synchronized Point end() {
    return new Point(tail, context());
  }

  /** Empties the log, to go on from this offset. */
  public synchronized void restartAt(long offset, Context context) {
    segments.forEach(this::recycle);
    segments.clear();
    room = 0;
    largeRecordBytes = 0;
    cutOffBefore = 0;
    start = offset;
    tail = offset;
    db = context.db();
    now = context.now();
  }

  /**
   * Shows the reader some of the bytes between two offsets, from the first.
   *
   * @return how many, or -1 if the log does not hold them
   */
  public synchronized int read(long from, long to, Reader reader) {
    if (from < start || to > tail) {
      return -1;
    }
    int within = (int) ((from - start) % SEGMENT);
    int length = (int) Math.min(to - from, SEGMENT - within);
    reader.accept(segments.get((int) ((from - start) / SEGMENT)).address() + within, length);
    return length;
  }

  /** Gives back the room of a large record once it is old. Call it every second or so. */
  public synchronized void trim() {
    if (System.nanoTime() - largeRecordTime > LARGE_RECORD_NANOS) {
      largeRecordBytes = 0;
    }
    dropOldSegments();
  }

  public static void writeContext(RespWriter out, int db, long now) {
    out.array(3);
    out.bulk(AT);
    out.bulkLong(db);
    out.bulkLong(now);
  }

  private long enter(int db, long now) {
    if (db == this.db && now == this.now) {
      return 0;
    }
    this.db = db;
    this.now = now;
    writeContext(markers, db, now);
    return writeMarkers();
  }

  private long writeMarkers() {
    long length = markers.buffer().size();
    write(markers.buffer().address(), length);
    markers.buffer().reset();
    return length;
  }

  private long finish(long written, long address, long length) {
    write(address, length);
    long end = tail + written + length;
    if (length > Math.max(largeRecordBytes, budget / 4) && budget > 0) {
      largeRecordBytes = length;
      largeRecordEnd = end;
      largeRecordTime = System.nanoTime();
    }
    tail = end;
    return end;
  }

  private void write(long address, long length) {
    for (long done = 0; done < length; ) {
      if (room == 0) {
        addSegment();
      }
      int part = (int) Math.min(room, length - done);
      Mem.copy(address + done, at, part);
      at += part;
      room -= part;
      done += part;
    }
  }

  private void addSegment() {
    dropOldSegments();
    Buffer segment = spare.isEmpty() ? new Buffer() : spare.pop();
    at = segment.ensure(SEGMENT);
    room = SEGMENT;
    segments.add(segment);
  }

  private synchronized void dropOldSegments() {
    if (tail - largeRecordEnd > budget) {
      largeRecordBytes = 0;
    }
    long needed = tail - budget - largeRecordBytes;
    for (LogCursor cursor : cursors) {
      needed = Math.min(needed, cursor.offset());
    }
    List<Buffer> old = segments.subList(0, (int) (Math.max(0, needed - start) / SEGMENT));
    old.forEach(this::recycle);
    start += (long) old.size() * SEGMENT;
    old.clear();
  }

  private void recycle(Buffer segment) {
    if (spare.size() < SPARE_SEGMENTS) {
      spare.push(segment);
    } else {
      segment.close();
    }
  }

  @Override
  public synchronized void close() {
    restartAt(tail, Context.NONE);
    spare.forEach(Buffer::close);
    markers.buffer().close();
  }
}
