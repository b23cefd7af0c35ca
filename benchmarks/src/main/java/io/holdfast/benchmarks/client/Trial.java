package io.holdfast.benchmarks.client;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import io.holdfast.protocol.Address;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One client under one load, in a JVM of its own. Half the operations are SETs and half GETs. */
final class Trial {
  private static final String VALUE = "v".repeat(32);
  private static final int BATCH_KEYS = 500;
  private static final List<String> KEYS =
      IntStream.range(0, 20 * BATCH_KEYS).mapToObj(i -> "holdfast-benchmark:" + i).toList();

  /** The loads. With one blocking thread, the inverse of the rate is the mean latency. */
  enum Load {
    SINGLE(1),
    THREADS(64),
    PIPELINED(1);

    final int threads;

    Load(int threads) {
      this.threads = threads;
    }
  }

  private record Sample(long nanos, long operations, long cpuNanos, long allocatedBytes) {}

  private final LongAdder operations = new LongAdder();
  private final Driver driver;
  private final Load load;

  private Trial(Driver driver, Load load) {
    this.driver = driver;
    this.load = load;
  }

  /** Takes the address, the client, the load, and the seconds to measure after twice as many. */
  public static void main(String[] args) throws InterruptedException {
    Load load = Load.valueOf(args[2]);
    Duration time = Duration.ofSeconds(Long.parseLong(args[3]));
    Trial trial = new Trial(Driver.open(args[1], Address.parse(args[0]), load.threads), load);
    for (int i = 0; i < load.threads; i++) {
      int first = i * KEYS.size() / load.threads;
      Thread.ofPlatform().daemon().start(() -> trial.work(first));
    }
    Thread.sleep(time.multipliedBy(2));
    Sample start = trial.sample();
    Thread.sleep(time);
    Sample end = trial.sample();
    double count = (double) (end.operations() - start.operations());
    System.out.printf(
        ClientComparison.ROW,
        load,
        args[1],
        Math.round(count * 1e9 / (end.nanos() - start.nanos())),
        Math.round(count * 1e9 / (end.cpuNanos() - start.cpuNanos())),
        Math.round((end.allocatedBytes() - start.allocatedBytes()) / count));
    System.exit(0);
  }

  private void work(int first) {
    try {
      for (int at = first; ; at %= KEYS.size()) {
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
        System.nanoTime(),
        operations.sum(),
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime(),
        ManagementFactory.getPlatformMXBean(ThreadMXBean.class).getTotalThreadAllocatedBytes());
  }
}
