package io.holdfast.benchmarks.client;

import io.holdfast.benchmarks.peers.Cores;
import io.holdfast.protocol.Address;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One client, in a JVM of its own. Half the operations are SETs and half GETs. */
final class Trial {
  private static final String VALUE = "v".repeat(32);
  private static final int BATCH_KEYS = 500;
  private static final List<String> KEYS =
      IntStream.range(0, 20 * BATCH_KEYS).mapToObj(i -> "holdfast-benchmark:" + i).toList();

  /** The loads. With one blocking thread, the inverse of the rate is the mean latency. */
  enum Load {
    PIPELINED("Pipelined", 1),
    THREADS("64 blocking threads", 64),
    SINGLE("One blocking thread", 1);

    final String title;
    final int threads;

    Load(String title, int threads) {
      this.title = title;
      this.threads = threads;
    }
  }

  /** One round's figures. */
  record Result(long perSecond, long perCpuSecond) {
    static Result parse(String line) {
      long[] figures = Arrays.stream(line.split(" ")).mapToLong(Long::parseLong).toArray();
      return new Result(figures[0], figures[1]);
    }

    String line() {
      return perSecond + " " + perCpuSecond;
    }
  }

  private record Sample(long nanos, long operations, long cpuNanos) {}

  private final LongAdder operations = new LongAdder();
  private final Driver driver;
  private final Load load;
  private volatile boolean over;

  private Trial(Driver driver, Load load) {
    this.driver = driver;
    this.load = load;
  }

  /** Takes the address and the client. Runs a round for each input line, {@code LOAD MILLIS}. */
  public static void main(String[] args) throws InterruptedException {
    Driver driver = Driver.open(args[1], Address.parse(args[0]), Load.THREADS.threads);
    for (String line = IO.readln(); line != null; line = IO.readln()) {
      String[] words = line.split(" ", 2);
      IO.println(new Trial(driver, Load.valueOf(words[0])).run(Long.parseLong(words[1])).line());
    }
    System.exit(0);
  }

  private Result run(long millis) throws InterruptedException {
    List<Thread> threads =
        IntStream.range(0, load.threads)
            .mapToObj(
                i -> Thread.ofPlatform().unstarted(() -> work(i * KEYS.size() / load.threads)))
            .toList();
    threads.forEach(Thread::start);
    Sample start = sample();
    do {
      Thread.sleep(millis);
    } while (operations.sum() == start.operations());
    Sample end = sample();
    over = true;
    for (Thread thread : threads) {
      thread.join();
    }
    double count = (double) (end.operations() - start.operations());
    return new Result(
        Math.round(count * 1e9 / (end.nanos() - start.nanos())),
        Math.round(count * 1e9 / (end.cpuNanos() - start.cpuNanos())));
  }

  private void work(int first) {
    try {
      for (int at = first; !over; at %= KEYS.size()) {
        if (load == Load.PIPELINED) {
          driver.pipeline(KEYS.subList(at, at + BATCH_KEYS), VALUE).forEach(Trial::check);
          operations.add(2 * BATCH_KEYS);
          at += BATCH_KEYS;
        } else {
          driver.set(KEYS.get(at), VALUE);
          check(driver.get(KEYS.get(at++)));
          operations.add(2);
        }
      }
    } catch (Exception e) {
      System.err.println("the trial failed: " + e);
      System.exit(1);
    }
  }

  private static void check(@Nullable String value) {
    if (!VALUE.equals(value)) {
      throw new IllegalStateException("read " + value);
    }
  }

  private Sample sample() {
    return new Sample(
        System.nanoTime(), operations.sum(), Cores.nanosUsed(ProcessHandle.current()));
  }
}
