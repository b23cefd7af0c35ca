package io.holdfast.node.replication;

import io.holdfast.node.cluster.CommitPoint;
import io.holdfast.node.disk.LogArchive;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.log.LogCursor;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.server.NativeBytes;
import io.holdfast.node.server.Worker;
import io.holdfast.node.snapshot.SnapshotQueue;
import io.holdfast.node.store.Locks;
import io.holdfast.protocol.link.Channels;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.WriteBufferWaterMark;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A master's link to one replica.
 *
 * <p>A full sync sends the snapshot and the log side by side, so neither piles up. The one rule is
 * that a key's saved value goes before any record that touches it. Since a writer saves the key
 * before it logs, it is enough to note the log's tail, send all that is saved, and then send the
 * log up to that tail.
 */
public final class LogSender extends FrameReader {
  private static final Logger LOG = LoggerFactory.getLogger(LogSender.class);
  private static final WriteBufferWaterMark WATER_MARK = new WriteBufferWaterMark(1 << 19, 1 << 20);

  private enum Stage {
    /** For a full sync: until the replica has said how much memory it has. */
    WAITING,
    SYNCING,
    FOLLOWING
  }

  private final LogSenders senders;
  private final Worker worker;
  private final Engine engine;
  private final ReplicationLog log;
  private final Channel channel;
  private final CommitPoint.Acks acks;
  private final boolean standby;
  private final MemoryCap cap = new MemoryCap();
  private final Throttle throttle;
  private final ReplicationLog.Reader logSender = this::sendLog;

  private Stage stage;
  private @Nullable SnapshotQueue snapshot;
  private @Nullable LogArchive archive;
  private boolean awaitsArchive;
  private volatile long flushed = -1;
  private long sent;
  private long sendUpTo;
  private int piecesOwed;
  private long writes;
  private long heard;
  private long progressAtLastTick;
  private long progressAt = System.nanoTime();

  /** {@code from} is where the replica resumes, or -1 for a full sync. */
  public LogSender(
      LogSenders senders, Channel channel, CommitPoint.Acks acks, boolean standby, long from) {
    this.senders = senders;
    this.worker = senders.worker();
    this.engine = worker.engine();
    this.log = senders.log();
    this.channel = channel;
    this.acks = acks;
    this.standby = standby;
    this.throttle = new Throttle(log.budget() / 2);
    this.stage = from < 0 ? Stage.WAITING : Stage.FOLLOWING;
    this.sent = from;
    this.sendUpTo = from;
    channel.config().setWriteBufferWaterMark(WATER_MARK);
    Channels.resetOnClose(channel);
  }

  @Override
  protected void received(Frame frame, long value) {
    heard++;
    switch (frame) {
      case ACK -> senders.acknowledged(acks.acknowledge(value));
      case FLUSHED -> {
        flushed = value;
        senders.acknowledged(false);
      }
      case ROOM -> cap.setRoom(value);
      case LIMIT -> {
        cap.setLimit(value);
        senders.applyMemoryCaps();
      }
      default -> throw new IllegalArgumentException("a replica sent " + frame);
    }
  }

  @Override
  protected void received(Frame frame, ByteBuf bytes) {
    bytes.release();
    throw new IllegalArgumentException("a replica sent " + frame);
  }

  /** Sends what the connection will take. Returns false if it needs locks that others hold. */
  boolean pump(Executor executor) {
    if (standby && !acks.waitedFor() && channel.isOpen() && cap.isOutgrown(engine.store())) {
      close("the data has outgrown this standby's maxmemory");
      return true;
    }
    if (stage == Stage.WAITING) {
      return !cap.isKnown()
          || !channel.isOpen()
          || executor.withLocks(Locks::wantAll, () -> beginSync(executor));
    }
    long before = writes;
    while (channel.isWritable() && sendNext()) {
      writes++;
    }
    if (writes != before) {
      channel.flush();
    }
    return true;
  }

  /** Whether there is more that could be sent at once. */
  boolean hasMore() {
    return channel.isWritable()
        && stage != Stage.WAITING
        && !awaitsArchive
        && (sent < log.tail() || (snapshot != null && snapshot.seal() > 0));
  }

  private void beginSync(Executor executor) {
    ReplicationLog.Context context = log.context();
    stage = Stage.SYNCING;
    snapshot = new SnapshotQueue(worker, executor);
    sent = log.tail();
    sendUpTo = sent;
    throttle.beginSync(sent);
    senders.protectLog();
    send(Frame.CONTEXT_DB, context.db());
    send(Frame.CONTEXT_TIME, context.now());
    send(Frame.BEGIN, sent);
  }

  /** Writes one frame, or returns false if there is nothing to send. */
  private boolean sendNext() {
    SnapshotQueue saved = snapshot;
    if (piecesOwed == 0 && sent == sendUpTo) {
      sendUpTo = log.tail();
      piecesOwed = saved == null ? 0 : saved.seal();
    }
    if (saved != null && piecesOwed > 0) {
      piecesOwed--;
      sendPiece(saved.poll());
    } else if (sent < sendUpTo) {
      int length = sent < log.cutOffBefore() ? -1 : log.read(sent, sendUpTo, logSender);
      if (length < 0) {
        return sendFromDisk();
      }
      closeArchive();
      sent += length;
    } else if (saved != null && saved.isDrained()) {
      endSnapshot();
      stage = Stage.FOLLOWING;
      send(Frame.SYNCED, 0);
    } else {
      return false;
    }
    return true;
  }

  /** Returns false if the disk has nothing ready, or the link has been closed. */
  private boolean sendFromDisk() {
    if (archive == null && stage == Stage.FOLLOWING && sent >= senders.resumableFrom()) {
      archive = senders.storage().readFrom(sent, worker::wake);
    }
    if (archive == null || sent < log.cutOffBefore()) {
      close("it has fallen off the end of the log");
      return false;
    }
    try (Buffer piece = archive.poll()) {
      awaitsArchive = piece == null;
      if (piece != null && piece.isEmpty()) {
        closeArchive(); // It had come to the end of the files, which may have grown since.
      } else if (piece != null) {
        sent += piece.size();
        sendUpTo = Math.max(sendUpTo, sent);
        write(header(Frame.LOG, piece.size(), 0));
        write(NativeBytes.drain(piece, channel.alloc()));
      }
      return piece != null;
    } catch (IOException e) {
      close("the log cannot be read from the disk: " + e.getMessage());
      return false;
    }
  }

  private void closeArchive() {
    if (archive != null) {
      archive.close();
      archive = null;
      awaitsArchive = false;
    }
  }

  private void sendPiece(@Nullable Buffer piece) {
    if (piece != null) {
      try (piece) {
        throttle.sentSnapshot(piece.size(), log.tail());
        write(header(Frame.SNAPSHOT, piece.size(), 0));
        write(NativeBytes.drain(piece, channel.alloc()));
      }
    }
  }

  private void sendLog(long address, int length) {
    ByteBuf out = header(Frame.LOG, length, length);
    NativeBytes.append(address, length, out);
    write(out);
  }

  /** Called every tick. */
  void review(long now) {
    if (stage == Stage.FOLLOWING) {
      cap.review(engine.store().pool().used(), log.tail(), acks.offset());
    }
    // On a slow link, the replica's reports come far more often than room in the socket's buffer.
    long progress = heard + writes - channel.bytesBeforeWritable();
    if (progress != progressAtLastTick || !holdsWritersUp()) {
      progressAtLastTick = progress;
      progressAt = now;
    } else if (now - progressAt > acks.patience()) {
      close("it has stopped reading while writers wait for it");
    }
  }

  private boolean holdsWritersUp() {
    long tail = log.tail();
    boolean logBehind =
        senders.holdWritersUp()
            && (tail - needsLogFrom() > log.budget() / 2 || tail > writeLimit());
    return !acks.waitedFor() && (logBehind || (snapshot != null && snapshot.isBehind()));
  }

  void sendClock() {
    if (channel.isWritable()) {
      send(Frame.CLOCK, engine.clock().millis());
    }
  }

  /** Writers slow down for a replica that is on its way in, but not for a standby that trails. */
  long needsLogFrom() {
    boolean unkept = stage == Stage.WAITING || (standby && stage == Stage.FOLLOWING);
    return unkept || sent < log.start() ? LogCursor.NOWHERE : sent;
  }

  /** The offset past which writers must pause for this replica to get in sync. */
  long writeLimit() {
    if (stage == Stage.SYNCING) {
      return throttle.whileSyncing(log.tail(), !channel.isWritable());
    }
    return acks.isTrailing()
        ? throttle.whileCatchingUp(log.tail(), acks.offset())
        : throttle.release();
  }

  /** No key is evicted, and no write refused, for a standby. */
  long memoryCap() {
    return standby ? Long.MAX_VALUE : cap.bytes();
  }

  long acknowledged() {
    return acks.offset();
  }

  long flushed() {
    return flushed;
  }

  void close() {
    closeArchive();
    endSnapshot();
    Channels.close(channel);
  }

  private void close(String why) {
    LOG.warn("Closing the link to {}: {}", channel.remoteAddress(), why);
    close();
  }

  private void endSnapshot() {
    if (snapshot != null) {
      snapshot.close();
      snapshot = null;
      piecesOwed = 0;
    }
  }

  private void send(Frame frame, long value) {
    Channels.send(channel, header(frame, value, 0));
  }

  private ByteBuf header(Frame frame, long value, int room) {
    ByteBuf out = channel.alloc().directBuffer(Frame.HEADER_BYTES + room);
    frame.write(value, out);
    return out;
  }

  private void write(ByteBuf bytes) {
    NativeBytes.writeInSlices(bytes, channel);
  }
}
