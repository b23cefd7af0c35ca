package io.holdfast.node.server;

import io.holdfast.node.exec.Executor;
import io.holdfast.node.store.Locks;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** Jobs that need the whole store at rest, such as a change of role, in the order given. */
final class ExclusiveJobs implements BackgroundTask {
  private final Worker worker;
  private final Queue<Consumer<Executor>> jobs = new ConcurrentLinkedQueue<>();

  ExclusiveJobs(Worker worker) {
    this.worker = worker;
  }

  void submit(Consumer<Executor> job) {
    jobs.add(job);
    worker.wake();
  }

  @Override
  public Next run(Executor executor) {
    if (jobs.isEmpty()) {
      return Next.IDLE;
    }
    boolean ran = executor.withLocks(Locks::wantAll, () -> jobs.remove().accept(executor));
    return ran ? Next.NOW : Next.SOON;
  }
}
