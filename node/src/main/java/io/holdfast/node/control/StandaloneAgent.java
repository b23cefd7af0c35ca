package io.holdfast.node.control;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.node.cluster.DiskAction;
import io.holdfast.node.cluster.DiskEvent;
import io.holdfast.node.cluster.NodeAction;
import io.holdfast.node.cluster.NodeEvent;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.cluster.StandaloneMachine;
import io.holdfast.node.cluster.StoredCopy;
import io.holdfast.node.disk.Storage;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.server.Workers;
import io.holdfast.protocol.cluster.DiskFault;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the {@link StandaloneMachine}, on the first worker: with no peers, nothing is urgent. */
public final class StandaloneAgent {
  private static final Logger LOG = LoggerFactory.getLogger(StandaloneAgent.class);
  private static final long TICK_MILLIS = 100;
  private static final ServingState PAUSED =
      new ServingState(ServingState.Mode.PAUSED, Long.MAX_VALUE);

  private final Workers workers;
  private final Engine engine;
  private final EventLoop loop;
  private final DiskActions disk;
  private final Storage storage;
  private final StandaloneMachine machine;
  private ServingState wanted = ServingState.SHUT;
  private boolean paused;
  private volatile @Nullable DiskFault fault;

  /** Begins to serve. The store is loaded from {@code files}, which is null if there were none. */
  @SuppressWarnings("FutureReturnValueIgnored") // The tick ends with the worker.
  public StandaloneAgent(
      Workers workers, DiskActions disk, WriteSettings settings, @Nullable StoredCopy files) {
    this.workers = workers;
    this.engine = workers.all().getFirst().engine();
    this.loop = workers.all().getFirst().loop();
    this.disk = disk;
    this.storage = disk.storage();
    machine = new StandaloneMachine(disk.startingPolicy(), files, System.nanoTime());
    storage.reportTo(this::raise);
    settings.watch(policy -> handle(new DiskEvent.Configured(policy)));
    loop.scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, MILLISECONDS);
  }

  public @Nullable DiskFault diskFault() {
    return fault;
  }

  /** Completes when no command is running, and none will until {@link #resume}. */
  public CompletableFuture<?> pause() {
    setPaused(true);
    return workers.exclusively(_ -> true);
  }

  public void resume() {
    setPaused(false);
  }

  private synchronized void setPaused(boolean isPaused) {
    paused = isPaused;
    publish();
  }

  private void raise(DiskEvent event) {
    if (!loop.isShuttingDown()) {
      loop.execute(() -> handle(event));
    }
  }

  private void tick() {
    long now = System.nanoTime();
    engine.log().trim();
    storage.tick(now);
    handle(
        new NodeEvent.Tick(
            engine.log().tail(), 0, false, storage.acknowledged(), storage.waited(now)));
  }

  private synchronized void handle(NodeEvent event) {
    for (NodeAction action : machine.handle(event, System.nanoTime())) {
      switch (action) {
        case NodeAction.SetServingState(ServingState next) -> {
          wanted = next;
          publish();
        }
        case NodeAction.Log line -> LOG.atLevel(line.level()).log("{}", line.text());
        case DiskAction asked -> disk.perform(asked);
        default -> throw new IllegalStateException("a node that stands alone cannot do " + action);
      }
    }
    fault = machine.diskFault();
  }

  private void publish() {
    engine.admission().setServingState(paused ? PAUSED : wanted);
    workers.servingStateChanged();
  }
}
