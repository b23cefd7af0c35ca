package io.holdfast.benchmarks.measure;

import io.holdfast.benchmarks.peers.Cores;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.ops.admin.Deadline;
import io.holdfast.ops.bench.Load;
import io.holdfast.ops.bench.Requests;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/**
 * A shared machine's speed drifts from second to second. So contenders take short turns, in an
 * order that reverses each round, and each one's figure is the median of its rounds.
 */
public final class Turns {
  public static final int ROUNDS = 5;

  private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(6);
  private static final double QUIET_SHARE = 0.04;
  private static final int QUIET_TURNS = 2;

  /** One contender's turn. */
  public interface Turn<T> {
    Figure of(T contender) throws IOException, InterruptedException;
  }

  private Turns() {}

  /** Returns each contender's median, in their order. */
  public static <T> List<Figure> take(List<T> contenders, int rounds, Turn<T> turn)
      throws IOException, InterruptedException {
    List<List<Figure>> taken = new ArrayList<>();
    contenders.forEach(_ -> taken.add(new ArrayList<>()));
    for (int round = 0; round < rounds; round++) {
      for (int place = 0; place < contenders.size(); place++) {
        int next = round % 2 == 0 ? place : contenders.size() - 1 - place;
        taken.get(next).add(turn.of(contenders.get(next)));
      }
    }
    return taken.stream().map(Turns::median).toList();
  }

  /**
   * Gives a contender turns until the JIT compilers, of this process and all that it started, have
   * gone quiet. Watching them is surer than watching a rate, which also stands still while a large
   * method compiles.
   */
  public static <T> void warmUp(Bench bench, T contender, Turn<T> turn)
      throws IOException, InterruptedException {
    ProcessHandle self = ProcessHandle.current();
    List<ProcessHandle> processes = Stream.concat(Stream.of(self), self.children()).toList();
    Deadline deadline = Deadline.after(bench.scaled(LONGEST_WARM_UP));
    for (int quiet = 0; quiet < QUIET_TURNS && !deadline.hasPassed(); ) {
      long start = System.nanoTime();
      long before = nanosCompiling(processes);
      turn.of(contender);
      long compiling = nanosCompiling(processes) - before;
      quiet = compiling < QUIET_SHARE * (System.nanoTime() - start) ? quiet + 1 : 0;
    }
  }

  /** Sends unpipelined requests at this rate for as long as some work takes. */
  public static Load.Result beside(Load load, Requests requests, double rate, Callable<?> work)
      throws IOException, InterruptedException {
    FutureTask<?> task = new FutureTask<>(work);
    Thread.ofPlatform().daemon().start(task);
    Load.Result result = load.runBeside(task, requests, 1, rate);
    try {
      task.get();
    } catch (ExecutionException e) {
      throw new IOException(e.getCause());
    }
    return result;
  }

  private static long nanosCompiling(List<ProcessHandle> processes) {
    return processes.stream().mapToLong(Cores::nanosCompiling).sum();
  }

  private static Figure median(List<Figure> figures) {
    return figures.stream()
        .sorted(Comparator.comparingDouble(Figure::value))
        .toList()
        .get(figures.size() / 2);
  }
}
