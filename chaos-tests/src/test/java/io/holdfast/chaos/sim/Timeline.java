package io.holdfast.chaos.sim;

import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** Simulated time, the one source of randomness, and the trace. Times are nanoseconds. */
final class Timeline {
  private record Task(long time, long order, Runnable work) implements Comparable<Task> {
    @Override
    public int compareTo(Task other) {
      return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
    }
  }

  private final PriorityQueue<Task> tasks = new PriorityQueue<>();
  private final SplittableRandom random;
  private final List<String> trace = new ArrayList<>();
  private long now;
  private long order;

  Timeline(long seed) {
    random = new SplittableRandom(seed);
  }

  static long millis(double millis) {
    return (long) (millis * 1_000_000);
  }

  long now() {
    return now;
  }

  void after(long delay, Runnable work) {
    tasks.add(new Task(now + Math.max(0, delay), order++, work));
  }

  /** Runs until the condition holds or {@code limit} has passed, and returns which. */
  boolean runUntil(BooleanSupplier condition, long limit) {
    long end = now + limit;
    while (!condition.getAsBoolean()) {
      if (tasks.isEmpty() || tasks.peek().time() > end) {
        now = end;
        return false;
      }
      Task task = tasks.poll();
      now = task.time();
      task.work().run();
    }
    return true;
  }

  long between(double fromMillis, double toMillis) {
    return random.nextLong(millis(fromMillis), millis(toMillis) + 1);
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  void note(Object who, String what) {
    trace.add(now / 1_000_000 + " ms " + who + ": " + what);
  }

  List<String> trace() {
    return trace;
  }
}
