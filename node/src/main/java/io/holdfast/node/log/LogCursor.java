package io.holdfast.node.log;

import io.holdfast.node.log.ReplicationLog.Context;
import io.holdfast.node.log.ReplicationLog.Point;

/**
 * One reader's place in the log. The log keeps everything from there on, and the reader bounds that
 * by saying when writers must pause for it. One thread at a time moves a cursor.
 */
public final class LogCursor implements AutoCloseable {
  /** As an offset, keeps nothing; as a limit, pauses nobody. */
  public static final long NOWHERE = Long.MAX_VALUE;

  private final ReplicationLog log;
  private final String name;
  private volatile long offset;
  private volatile long writeLimit = NOWHERE;
  private volatile Runnable waker = () -> {};
  private Context context;

  LogCursor(ReplicationLog log, String name, Point at) {
    this.log = log;
    this.name = name;
    this.offset = at.offset();
    this.context = at.context();
  }

  public String name() {
    return name;
  }

  public long offset() {
    return offset;
  }

  /** The database and time that hold here, or {@link Context#NONE} after {@link #keepFrom}. */
  public Context context() {
    return context;
  }

  /** Moves to a place that {@link ReplicationLog#end} gave. */
  public void moveTo(Point point) {
    context = point.context();
    offset = point.offset();
  }

  /** Moves to any byte, for a reader that passes the log on without looking into it. */
  public void keepFrom(long from) {
    context = Context.NONE;
    offset = from;
  }

  /** Has writers pause, between commands, while the tail is past this offset. */
  public void pauseWritersAfter(long limit) {
    writeLimit = limit;
  }

  /** For a reader on a thread of its own: see {@link ReplicationLog#wakeReaders}. */
  public void wakeWith(Runnable wake) {
    waker = wake;
  }

  void wake() {
    waker.run();
  }

  long writeLimit() {
    return writeLimit;
  }

  @Override
  public void close() {
    log.forget(this);
  }
}
