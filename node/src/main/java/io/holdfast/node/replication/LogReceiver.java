package io.holdfast.node.replication;

import io.holdfast.node.cluster.EventSink;
import io.holdfast.node.cluster.NodeEvent;
import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.disk.Storage;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memory.PagePool;
import io.holdfast.node.server.BackgroundTask;
import io.holdfast.node.server.Input;
import io.holdfast.node.server.Worker;
import io.holdfast.node.snapshot.Replayer;
import io.holdfast.node.store.Locks;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.History;
import io.holdfast.protocol.cluster.SyncAnswer;
import io.holdfast.protocol.link.Channels;
import io.holdfast.protocol.link.LinkException;
import io.holdfast.protocol.link.RawLink;
import io.netty.buffer.ByteBuf;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.RecvByteBufAllocator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica's link from its master, from the dial to the end: it applies what arrives, adds it to
 * its own log, and then acknowledges it. All of it runs on one worker.
 */
public final class LogReceiver extends FrameReader implements BackgroundTask {
  private static final Logger LOG = LoggerFactory.getLogger(LogReceiver.class);
  private static final long NOT_BEGUN = -1;
  private static final int READ_BYTES = 32 << 10;
  private static final int LONGEST_READ = 256 << 10;

  /** A change in free memory that the master need not hear of. */
  private static final long ROOM_STEP = 256 << 10;

  private final Worker worker;
  private final Engine engine;
  private final ReplicationLog log;
  private final Storage storage;
  private final Function<History, SnapshotLabel> labels;
  private final ClockSync clock;
  private final EventSink control;
  private final Input records;
  private final Input saved;
  private final AtomicBoolean occupied = new AtomicBoolean();

  private @Nullable Channel channel;
  private @Nullable Replayer logReplayer;
  private @Nullable Replayer snapshotReplayer;
  private History history = History.EMPTY;
  private boolean syncing;
  private boolean snapshotEnded;
  private boolean hasNews;
  private boolean started;
  private boolean finishing;
  private boolean stopped;
  private int contextDb;
  private long contextTime;
  private long beginAt = NOT_BEGUN;

  private long toldOffset = -1;
  private long toldFlushed = -1;
  private long toldLimit;
  private long toldRoom;

  /** {@code labels} says what the files are to call a history. */
  public LogReceiver(
      Worker worker,
      Storage storage,
      Function<History, SnapshotLabel> labels,
      ClockSync clock,
      EventSink control) {
    this.worker = worker;
    this.engine = worker.engine();
    this.log = engine.log();
    this.storage = storage;
    this.labels = labels;
    this.clock = clock;
    this.control = control;
    this.records = new Input(worker);
    this.saved = new Input(worker);
  }

  /** For the dial. */
  public static RecvByteBufAllocator readAllocator() {
    return new AdaptiveRecvByteBufAllocator(READ_BYTES, READ_BYTES, LONGEST_READ);
  }

  public void opened(RawLink link) {
    Channel opened = link.channel();
    if (stopped) {
      Channels.close(opened);
      return;
    }
    SyncAnswer answer = link.answer(SyncAnswer.class);
    channel = opened;
    syncing = answer.fullSync();
    history = answer.history();
    if (!syncing) {
      storage.attach(labels.apply(history));
    }
    logReplayer = syncing ? null : Replayer.ofLog(engine, log.context());

    Channels.resetOnClose(opened);
    opened.pipeline().addLast(this);
    opened.closeFuture().addListener(_ -> worker.loop().execute(this::finish));
    control.raise(new NodeEvent.Following(answer), () -> worker.loop().execute(this::start));
  }

  public void notOpened(LinkException why) {
    if (!stopped && why.kind() == LinkException.Kind.REJECTED) {
      control.raise(new NodeEvent.TurnedAway(String.valueOf(why.getMessage())));
    }
    stop();
  }

  private void start() {
    if (!stopped) {
      started = true;
      worker.add(this);
    }
  }

  /**
   * Stops after one more turn, which applies what has arrived. A dying master's last records say
   * which pops reached their clients, and without them those would be handed out again.
   */
  public void finish() {
    if (started) {
      finishing = true;
      worker.wake();
    } else {
      stop();
    }
  }

  /** After this nothing is applied or acknowledged, which is what fences the old master. */
  void stop() {
    if (stopped) {
      return;
    }
    stopped = true;
    worker.remove(this);
    clock.stop();
    if (channel != null) {
      Channels.close(channel);
    }
    records.close();
    saved.close();
    control.raise(new NodeEvent.Stopped(log.tail()));
  }

  /** Whether, since the last call, it has been at work on something it cannot acknowledge yet. */
  public boolean wasOccupied() {
    return occupied.getAndSet(false);
  }

  @Override
  protected void received(Frame frame, long value) {
    hasNews = true;
    switch (frame) {
      case CLOCK -> clock.received(value);
      case CONTEXT_DB -> contextDb = (int) value;
      case CONTEXT_TIME -> contextTime = value;
      case BEGIN -> beginAt = value;
      case SYNCED -> snapshotEnded = true;
      default -> throw new IllegalArgumentException("the master sent " + frame);
    }
  }

  @Override
  protected void received(Frame frame, ByteBuf bytes) {
    hasNews = true;
    if (stopped) {
      bytes.release();
    } else {
      (frame == Frame.LOG ? records : saved).receive(bytes);
    }
  }

  @Override
  public Next run(Executor executor) {
    Channel channel = this.channel;
    if (stopped || channel == null) {
      return Next.IDLE;
    }
    long before = log.tail();
    boolean hadNews = hasNews;
    // Like a master's writers, it waits for a save. That is lag: if it lasts, the master drops it.
    boolean waits = log.isBehind();
    boolean applied =
        !hasNews || (!waits && executor.withLocks(Locks::wantAll, () -> apply(executor)));
    if (finishing) {
      stop();
    }
    if (stopped) {
      return Next.IDLE;
    }
    if (hadNews && !waits && records.size() > 0 && log.tail() == before) {
      occupied.set(true); // A large record is on its way in, or a reader holds the locks.
    }
    if (applied != channel.config().isAutoRead()) {
      channel.config().setAutoRead(applied);
    }
    report(channel);
    return applied ? Next.IDLE : Next.SOON;
  }

  private void apply(Executor executor) {
    hasNews = false;
    try {
      replay(executor);
    } catch (Replayer.BadRecord e) {
      LOG.error("Syncing again from the start: {}", e.getMessage());
      giveUp();
    } catch (RuntimeException e) {
      LOG.error("Syncing again from the start: a record could not be replayed", e);
      giveUp();
    }
  }

  /** Keeps the locks until the node has stopped serving, so that no reader sees half a record. */
  private void giveUp() {
    storage.detach();
    CompletableFuture<Boolean> closed = new CompletableFuture<>();
    control.raise(new NodeEvent.ReplayFailed(), () -> closed.complete(true));
    closed.completeOnTimeout(false, 1, TimeUnit.SECONDS).join(); // By then no lease is left.
    stop();
  }

  private void replay(Executor executor) {
    if (beginAt != NOT_BEGUN) {
      ReplicationLog.Context context = new ReplicationLog.Context(contextDb, contextTime);
      storage.detach();
      snapshotReplayer = Replayer.ofSnapshot(executor);
      logReplayer = Replayer.ofLog(engine, context);
      log.restartAt(beginAt, context);
      beginAt = NOT_BEGUN;
    }
    if (snapshotReplayer != null) {
      saved.consumeTo(snapshotReplayer.apply(saved.start(), saved.end(), executor));
      saved.endUse();
    }
    if (logReplayer != null) {
      long end = logReplayer.apply(records.start(), records.end(), executor);
      log.appendCopy(records.start(), end - records.start(), logReplayer.db(), logReplayer.now());
      records.consumeTo(end);
      records.endUse();
    }
    if (syncing && snapshotEnded) {
      syncing = false;
      snapshotReplayer = null;
      // A count that the master logged meanwhile took in keys that were then counted as they came.
      executor.keyspace().databases().recountMovingKeys();
      storage.attach(labels.apply(history));
      control.raise(new NodeEvent.Synced(log.tail()));
    }
  }

  private void report(Channel channel) {
    PagePool pool = engine.store().pool();
    long offset =
        syncing ? toldOffset : Math.max(toldOffset, Math.min(log.tail(), storage.acknowledged()));
    boolean tellsFlushes = !syncing && engine.admission().level().allows(FormatLevel.SECOND);
    long flushed = tellsFlushes ? Math.max(toldFlushed, storage.flushed()) : toldFlushed;
    long limit = pool.limit();
    long room = limit - pool.used();
    boolean memoryChanged = limit != toldLimit || Math.abs(room - toldRoom) >= ROOM_STEP;
    if (offset == toldOffset && flushed == toldFlushed && !memoryChanged) {
      return;
    }
    ByteBuf out = channel.alloc().directBuffer(4 * Frame.HEADER_BYTES);
    if (limit != toldLimit) {
      Frame.LIMIT.write(limit, out);
    }
    if (memoryChanged) {
      Frame.ROOM.write(room, out);
      toldLimit = limit;
      toldRoom = room;
    }
    if (flushed != toldFlushed) {
      Frame.FLUSHED.write(flushed, out);
      toldFlushed = flushed;
    }
    if (offset != toldOffset) {
      Frame.ACK.write(offset, out);
      toldOffset = offset;
    }
    Channels.send(channel, out);
  }
}
