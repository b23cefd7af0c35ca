package io.holdfast.node.exec;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToLongFunction;

/** Every thread's executor, for adding up what each counts by itself. */
public final class Executors {
  private final List<Executor> all = new CopyOnWriteArrayList<>();

  Executors() {}

  void register(Executor executor) {
    all.add(executor);
  }

  public List<Executor> all() {
    return List.copyOf(all);
  }

  public long total(ToLongFunction<Executor> count) {
    return all.stream().mapToLong(count).sum();
  }
}
