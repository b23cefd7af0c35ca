package io.holdfast.chaos.sim;

import java.util.ArrayDeque;
import java.util.Deque;

/** A simulated thread. It runs its tasks in order, and none while it is held. */
final class Lane {
  private final Timeline time;
  private final Deque<Runnable> queue = new ArrayDeque<>();
  private int holds;
  private boolean scheduled;
  private boolean ended;

  Lane(Timeline time) {
    this.time = time;
  }

  void run(Runnable task) {
    if (!ended) {
      queue.add(task);
      schedule();
    }
  }

  /** Runs a task at once if nothing is ahead of it, which spares the timeline a step. */
  void runPromptly(Runnable task) {
    if (holds == 0 && !ended && queue.isEmpty()) {
      task.run();
    } else {
      run(task);
    }
  }

  void hold() {
    holds++;
  }

  void release() {
    holds--;
    schedule();
  }

  boolean held() {
    return holds > 0;
  }

  void end() {
    ended = true;
    queue.clear();
  }

  private void schedule() {
    if (!scheduled && holds == 0 && !queue.isEmpty()) {
      scheduled = true;
      time.after(time.between(0.01, 0.1), this::step);
    }
  }

  private void step() {
    if (holds == 0 && !queue.isEmpty()) {
      queue.poll().run();
    }
    scheduled = false;
    schedule();
  }
}
