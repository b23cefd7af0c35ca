package io.holdfast.node.migration;

import io.holdfast.node.cluster.EventSink;
import io.holdfast.node.cluster.NodeEvent;
import io.holdfast.node.cluster.SlotLayout;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.replication.Frame;
import io.holdfast.node.server.BackgroundTask;
import io.holdfast.node.server.NativeBytes;
import io.holdfast.node.server.Worker;
import io.holdfast.node.snapshot.SnapshotQueue;
import io.holdfast.node.state.ReplicatedState;
import io.holdfast.node.store.MovingKeys;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.link.Channels;
import io.holdfast.protocol.link.LinkRequest;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The source's end of a slot move: a snapshot of the moving keys, and each change to them. */
final class SlotExporter extends SlotTransfer {
  private static final long WINDOW = 8 << 20;

  /** What may be left to do when the slots pause. It doubles each second that it is not reached. */
  private static final long CLOSE_BEHIND = 256 << 10;

  private static final long LONGEST_STALL = TimeUnit.SECONDS.toNanos(10);
  private static final long LONGEST_STALL_OF_WRITERS = TimeUnit.SECONDS.toNanos(2);
  private static final int PERCENT_STEP = 5;

  private final MovingKeys.Test moving;

  private @Nullable SnapshotQueue queue;
  private @Nullable UncommittedReplies replies;
  private @Nullable SlotTap tap;
  private long keysAtStart;

  /** Several threads count without a lock: it feeds only the progress bar. */
  private long keysSeen;

  private int percent;
  private long sent;
  private long acknowledged;
  private long advancedAt;
  private long walkedAt;
  private boolean caughtUp;
  private boolean paused;
  private boolean ended;

  SlotExporter(Move move, Worker worker, SlotOwnership slots, EventSink control) {
    super(move, worker, slots, control);
    moving = SlotOwnership.keysIn(move.slots());
  }

  /** Takes the snapshot for the target's link. The caller holds every partition. */
  void open(LinkRequest request, Executor executor) {
    if (!attach(request.channel())) {
      return;
    }
    request.accept(move.id());
    MovingKeys movingKeys = engine.store().movingKeys();
    movingKeys.define(MovingKeys.Kind.LEAVING, moving);
    keysAtStart = engine.store().size();
    List<ReplicatedState> states =
        engine.shardState().all().stream()
            .filter(
                state -> !state.equals(slots) && !state.equals(engine.shardState().popsInDoubt()))
            .filter(state -> !state.equals(engine.shardState().replyRecords()))
            .filter(ReplicatedState::followsSlots)
            .toList();
    queue = new SnapshotQueue(worker, executor, states, this::wants, movingKeys::addToCount);
    replies = new UncommittedReplies(engine);
    tap = new SlotTap(engine, queue, replies, moving);
    engine.taps().add(tap);
    advancedAt = System.nanoTime();
  }

  /** The caller holds every partition, so no change is on its way into the link. */
  void pause(Executor executor) {
    if (isSound()) {
      paused = true;
      engine
          .shardState()
          .popSettler()
          .putBack(moving, executor); // Pops in doubt do not follow their keys.
      removeTap();
      long tail = slots.change(slots.layout().at(SlotLayout.Stage.LEAVING, move.slots()), executor);
      // The target will know nothing of the near caches that hold these keys.
      worker.after(engine.tracking().invalidateAll(), () -> finish(Move.Phase.SWITCHING, tail));
    }
  }

  private void removeTap() {
    if (tap != null) {
      engine.taps().remove(tap);
      tap = null;
    }
  }

  private boolean wants(long key, int length) {
    keysSeen++;
    return moving.matches(key, length);
  }

  @Override
  BackgroundTask.Next pump(Channel channel, Executor executor) {
    SnapshotQueue source = Objects.requireNonNull(queue);
    long now = System.nanoTime();
    if (sent == acknowledged) {
      advancedAt = now;
    }
    boolean drained = send(source, channel);
    if (drained && walkedAt == 0) {
      walkedAt = now;
    }
    boolean allReplies = sendReplies(channel);
    if (paused && drained && allReplies && !ended) {
      ended = true;
      Channels.send(channel, frame(channel, Frame.SYNCED, 0));
    }
    report(drained, now);
    if (now - advancedAt > (source.isBehind() ? LONGEST_STALL_OF_WRITERS : LONGEST_STALL)) {
      fail("found that shard " + move.target() + " had stopped taking data");
    }
    return allReplies ? BackgroundTask.Next.IDLE : BackgroundTask.Next.SOON;
  }

  /** Returns whether every reply record so far has been sent. */
  private boolean sendReplies(Channel channel) {
    UncommittedReplies waiting = Objects.requireNonNull(replies);
    Buffer committed = waiting.poll();
    if (committed != null) {
      send(committed, channel);
      channel.flush();
    }
    return waiting.isEmpty();
  }

  /** Returns whether the snapshot and every change so far have been sent. */
  private boolean send(SnapshotQueue source, Channel channel) {
    long before = sent;
    boolean drained = false;
    while (sent - acknowledged < WINDOW && !drained) {
      boolean last = source.isDrained();
      int pieces = last ? source.seal() : 1;
      Buffer piece = source.poll();
      drained = last && pieces <= 1;
      if (piece == null) {
        break;
      }
      send(piece, channel);
    }
    if (sent != before) {
      channel.flush();
    }
    return drained;
  }

  private void send(Buffer piece, Channel channel) {
    try (piece) {
      sent += piece.size();
      NativeBytes.writeInSlices(frame(channel, Frame.SNAPSHOT, piece.size()), channel);
      NativeBytes.writeInSlices(NativeBytes.drain(piece, channel.alloc()), channel);
    }
  }

  private void report(boolean drained, long now) {
    int reached = walkedAt != 0 ? 100 : (int) Math.min(99, 100 * keysSeen / (keysAtStart + 1));
    if (reached / PERCENT_STEP > percent / PERCENT_STEP) {
      percent = reached;
      raise(new NodeEvent.MoveCopied(move.id(), percent));
    }
    long seconds = Math.min(8, TimeUnit.NANOSECONDS.toSeconds(now - walkedAt));
    if (drained && !caughtUp && sent - acknowledged <= CLOSE_BEHIND << seconds) {
      caughtUp = true;
      finish(Move.Phase.COPYING, 0);
    }
  }

  @Override
  protected void received(Frame frame, long value) {
    if (frame != Frame.ACK) {
      throw new IllegalArgumentException("a move's target sent " + frame);
    }
    acknowledged = value;
    advancedAt = System.nanoTime();
  }

  @Override
  protected void received(Frame frame, ByteBuf bytes) {
    bytes.release();
    throw new IllegalArgumentException("a move's target sent " + frame);
  }

  @Override
  boolean isComplete() {
    return ended;
  }

  @Override
  void release() {
    if (queue != null) {
      queue.close();
    }
    if (replies != null) {
      replies.close();
    }
  }

  @Override
  void close(Executor executor) {
    super.close(executor);
    removeTap();
    slots.reapply(executor);
  }
}
