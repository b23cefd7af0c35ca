package io.holdfast.node.migration;

import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.server.BackgroundTask;
import io.holdfast.node.server.Worker;
import io.holdfast.node.store.Locks;
import io.holdfast.node.store.MovingKeys;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Lets the replies of blocking pops get out before their keys change hands, in a handover or a slot
 * move. Whatever is still in doubt then is put back, and so may be handed out twice. All of it runs
 * on the first worker.
 */
public final class PopDrain implements BackgroundTask {
  /** A client that does not read must not hold up the others for longer. */
  private static final long LONGEST_WAIT = TimeUnit.MILLISECONDS.toNanos(250);

  private record Waiting(MovingKeys.Test keys, long since, Consumer<Executor> job) {}

  private final Engine engine;
  private final Deque<Waiting> waiting = new ArrayDeque<>();

  public PopDrain(Worker worker) {
    this.engine = worker.engine();
    worker.add(this);
  }

  /**
   * Runs a job once no pop from these keys is in doubt, or the time is up. The caller is a master
   * that holds every partition, as the job will.
   */
  public void then(MovingKeys.Test keys, Executor executor, Consumer<Executor> job) {
    waiting.add(new Waiting(keys, System.nanoTime(), job));
    advance(executor);
  }

  /** The node is master no more. */
  public void cancel() {
    waiting.clear();
    engine.shardState().popsInDoubt().setDraining(false);
  }

  @Override
  public Next run(Executor executor) {
    if (waiting.isEmpty()) {
      return Next.IDLE;
    }
    executor.withLocks(Locks::wantAll, () -> advance(executor));
    return waiting.isEmpty() ? Next.NOW : Next.SOON;
  }

  private void advance(Executor executor) {
    engine.shardState().popSettler().logReportsAtRest(executor);
    while (!waiting.isEmpty() && isOver(waiting.getFirst())) {
      waiting.remove().job().accept(executor);
    }
    engine.shardState().popsInDoubt().setDraining(!waiting.isEmpty());
  }

  private boolean isOver(Waiting wait) {
    return System.nanoTime() - wait.since() > LONGEST_WAIT
        || engine.shardState().popsInDoubt().among(wait.keys()).isEmpty();
  }
}
