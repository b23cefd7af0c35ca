package io.holdfast.node.migration;

import io.holdfast.node.cluster.EventSink;
import io.holdfast.node.cluster.NodeEvent;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.KeyObserver;
import io.holdfast.node.replication.Frame;
import io.holdfast.node.replication.FrameReader;
import io.holdfast.node.server.BackgroundTask;
import io.holdfast.node.server.Worker;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.link.Channels;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import org.jspecify.annotations.Nullable;

/**
 * One master's end of a slot move's link. All of it runs on the first worker.
 *
 * <p>The source sends commands as {@link Frame#SNAPSHOT} and ends with {@link Frame#SYNCED}. The
 * target answers with {@link Frame#ACK}: how many bytes its in-sync set has. A flush or swap of a
 * database at either end fails the move.
 */
abstract class SlotTransfer extends FrameReader implements KeyObserver {
  final Move move;
  final Worker worker;
  final Engine engine;
  final SlotOwnership slots;

  private final EventSink control;
  private @Nullable Channel channel;
  private boolean over;
  private volatile boolean flushed;

  SlotTransfer(Move move, Worker worker, SlotOwnership slots, EventSink control) {
    this.move = move;
    this.worker = worker;
    this.engine = worker.engine();
    this.slots = slots;
    this.control = control;
  }

  /** Does a little of the work on an open link. */
  abstract BackgroundTask.Next pump(Channel channel, Executor executor);

  /** Whether the link has done its job, so that its loss does no harm. */
  abstract boolean isComplete();

  final BackgroundTask.Next run(Executor executor) {
    Channel channel = this.channel;
    return channel == null || !isSound() ? BackgroundTask.Next.IDLE : pump(channel, executor);
  }

  /** Takes the link, or closes it and returns false if it comes too late. */
  final boolean attach(Channel opened) {
    if (over || channel != null) {
      Channels.close(opened);
      return false;
    }
    channel = opened;
    opened.pipeline().addLast(this);
    engine.keyEvents().observe(this);
    opened.closeFuture().addListener(_ -> worker.loop().execute(this::lostLink));
    return true;
  }

  /** Fails the move if a database has been flushed. Exact while every partition is held. */
  final boolean isSound() {
    if (flushed) {
      fail("had a database flushed or swapped");
    }
    return !over;
  }

  final void finish(Move.Phase phase, long tail) {
    raise(new NodeEvent.MoveStep(move.id(), phase, tail));
  }

  final void raise(NodeEvent event) {
    control.raise(event);
  }

  /** The link stays open, or the other end would report its loss and hide the cause. */
  final void fail(String why) {
    if (!over) {
      over = true;
      release();
      raise(new NodeEvent.MoveFailed(move.id(), why));
    }
  }

  /** Gives up buffers, and whatever holds writers up. May be called again. */
  abstract void release();

  final boolean isOver() {
    return over;
  }

  /** The caller holds every partition. */
  void close(Executor executor) {
    over = true;
    release();
    engine.keyEvents().stopObserving(this);
    if (channel != null) {
      Channels.close(channel);
    }
  }

  static ByteBuf frame(Channel channel, Frame frame, long value) {
    ByteBuf out = channel.alloc().directBuffer(Frame.HEADER_BYTES);
    frame.write(value, out);
    return out;
  }

  @Override
  public final void changed(int db, long key, int length, long hash) {}

  @Override
  public final void changedAll(int db) {
    flushed = true;
  }

  private void lostLink() {
    if (!isComplete()) {
      fail("lost its connection to the other shard");
    }
  }
}
