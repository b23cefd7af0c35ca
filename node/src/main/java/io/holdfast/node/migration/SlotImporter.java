package io.holdfast.node.migration;

import io.holdfast.node.cluster.EventSink;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.cluster.SlotLayout;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.replication.Frame;
import io.holdfast.node.server.BackgroundTask;
import io.holdfast.node.server.Input;
import io.holdfast.node.server.Worker;
import io.holdfast.node.snapshot.Replayer;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Locks;
import io.holdfast.node.store.Reclaimer;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.link.Channels;
import io.holdfast.protocol.link.RawLink;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The target's end of a slot move. It replays what comes and adds it to its own log, so that its
 * replicas have it too. It evicts nothing for it: without room, the move fails.
 */
final class SlotImporter extends SlotTransfer {
  private static final Logger LOG = LoggerFactory.getLogger(SlotImporter.class);
  private static final int READ_BYTES = 256 << 10;

  /** The share of its memory that a target keeps free, for its own writes while the move ends. */
  private static final int RESERVE_DIVISOR = 32;

  private final ReplicationLog log;
  private final Input input;
  private final Replayer replayer;

  private boolean hasNews;
  private boolean ended;
  private long applied;
  private long acknowledged;

  /** The bytes to acknowledge once the log has committed up to {@code lapEnd}. */
  private long lapBytes;

  private long lapEnd;

  SlotImporter(Move move, Worker worker, SlotOwnership slots, EventSink control) {
    super(move, worker, slots, control);
    log = engine.log();
    input = new Input(worker);
    replayer = Replayer.ofMove(engine);
  }

  /** The caller holds every partition. */
  void begin(Executor executor) {
    slots.change(slots.layout().at(SlotLayout.Stage.ARRIVING, move.slots()), executor);
  }

  /** For the dial. One read a round keeps the locks from being held for long. */
  static RecvByteBufAllocator readAllocator() {
    return new FixedRecvByteBufAllocator(READ_BYTES).maxMessagesPerRead(1);
  }

  void opened(RawLink link) {
    if (attach(link.channel())) {
      finish(Move.Phase.COPYING, 0);
    }
  }

  @Override
  protected void received(Frame frame, long value) {
    if (frame != Frame.SYNCED) {
      throw new IllegalArgumentException("a move's source sent " + frame);
    }
    hasNews = true;
    ended = true;
  }

  @Override
  protected void received(Frame frame, ByteBuf bytes) {
    hasNews = true;
    if (isOver()) {
      bytes.release();
    } else {
      input.receive(bytes);
    }
  }

  @Override
  BackgroundTask.Next pump(Channel channel, Executor executor) {
    if (hasNews && !log.isBehind()) {
      executor.withLocks(Locks::wantAll, () -> apply(executor));
    }
    if (hasNews == channel.config().isAutoRead()) {
      channel.config().setAutoRead(!hasNews);
    }
    acknowledge(channel);
    return hasNews ? BackgroundTask.Next.SOON : BackgroundTask.Next.IDLE;
  }

  private void apply(Executor executor) {
    if (!isSound()
        || engine.admission().servingState().mode() != ServingState.Mode.MASTER
        || !hasRoom(executor.keyspace())) {
      return;
    }
    hasNews = false;
    ReplicationLog.Context before = context();
    long flushTime = engine.shardState().delayedFlush().time();
    Keyspace keyspace = executor.keyspace();
    keyspace.keepHeadroom(headroom()); // A short command can make a large value.
    boolean failed = !replay(executor);
    long length = replayer.reached() - input.start();
    boolean refused = keyspace.isOutOfHeadroom();
    keyspace.keepHeadroom(0);
    if (length > 0) {
      log.appendImported(before, input.start(), length, context());
      input.consumeTo(input.start() + length);
      input.endUse();
      applied += length;
      worker.wake(); // The replicas' links have had their turn in this round.
    }
    slots.keepOwnFlush(flushTime);
    if (refused) {
      fail(Move.NO_ROOM);
    } else if (failed) {
      fail("could not apply what the source sent; its master's log says why");
    } else if (ended && hasRoom(keyspace)) {
      finish(
          Move.Phase.SWITCHING,
          slots.change(slots.layout().at(SlotLayout.Stage.ARRIVED, move.slots()), executor));
    }
  }

  /** What a failed record leaves is in the arriving slots, and so goes with the rollback. */
  private boolean replay(Executor executor) {
    try {
      replayer.apply(input.start(), input.end(), executor);
      return true;
    } catch (RuntimeException e) {
      LOG.error("Giving up the move", e);
      return false;
    }
  }

  private boolean hasRoom(Keyspace keyspace) {
    long needed = input.size() + headroom();
    keyspace.assume(Keyspace.Role.REPLAY, keyspace.now(), false); // In that role it evicts nothing.
    if (keyspace.reclaimer().makeRoom(needed) == Reclaimer.Room.FULL) {
      fail(Move.NO_ROOM);
      return false;
    }
    return true;
  }

  private long headroom() {
    return engine.store().effectiveLimit() / RESERVE_DIVISOR;
  }

  private void acknowledge(Channel channel) {
    if (lapBytes == acknowledged) {
      lapBytes = applied;
      lapEnd = log.tail();
    }
    if (lapBytes > acknowledged && log.committed() >= lapEnd) {
      acknowledged = lapBytes;
      Channels.send(channel, frame(channel, Frame.ACK, acknowledged));
      acknowledge(channel);
    }
  }

  private ReplicationLog.Context context() {
    return new ReplicationLog.Context(replayer.db(), replayer.now());
  }

  @Override
  boolean isComplete() {
    return ended;
  }

  @Override
  void release() {
    input.close();
  }
}
