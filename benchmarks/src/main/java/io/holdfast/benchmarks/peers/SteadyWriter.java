package io.holdfast.benchmarks.peers;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** Overwrites random keys at a fixed rate, on whichever of two masters has them. */
final class SteadyWriter implements AutoCloseable {
  private static final int LONGEST_BATCH = 2000;

  /** What it achieved. {@code longestWait} is that of one batch for its replies. */
  record Result(double perSecond, Duration longestWait) {}

  private final List<ServerConnection> masters = new ArrayList<>();
  private final List<byte[]> keys;
  private final byte[] value;
  private final int rate;
  private final SplittableRandom random = new SplittableRandom(1);
  private final CompletableFuture<Result> result;
  private volatile int owner;
  private volatile boolean stopping;

  SteadyWriter(TwoShards cluster, int owner, List<byte[]> keys, int valueBytes, int rate)
      throws IOException, InterruptedException {
    for (Server master : cluster.masters) {
      masters.add(master.connectOnceUp());
    }
    this.owner = owner;
    this.keys = keys;
    this.value = new byte[valueBytes];
    this.rate = rate;
    result = CompletableFuture.supplyAsync(this::write, Thread.ofPlatform().daemon()::start);
  }

  void switchTo(int master) {
    owner = master;
  }

  Result finish() {
    stopping = true;
    return result.join();
  }

  private Result write() {
    long start = System.nanoTime();
    long written = 0;
    long longestWait = 0;
    while (!stopping) {
      long now = System.nanoTime();
      long due = Math.min(LONGEST_BATCH, (long) ((now - start) / 1e9 * rate) - written);
      send(
          LongStream.range(0, due)
              .mapToObj(_ -> List.of("SET", keys.get(random.nextInt(keys.size())), value))
              .toList());
      written += due;
      longestWait = Math.max(longestWait, System.nanoTime() - now);
      LockSupport.parkNanos(now + TimeUnit.MILLISECONDS.toNanos(1) - System.nanoTime());
    }
    return new Result(written * 1e9 / (System.nanoTime() - start), Duration.ofNanos(longestWait));
  }

  private void send(List<? extends List<?>> batch) {
    int master = owner;
    List<Resp> replies = masters.get(master).pipeline(batch);
    for (int i = 0; i < replies.size(); i++) {
      if (replies.get(i) instanceof Resp.Err(String error)) {
        if (!error.startsWith("MOVED")) {
          throw new IllegalStateException(error);
        }
        owner = 1 - master;
        send(batch.subList(i, batch.size()));
        return;
      }
    }
  }

  @Override
  public void close() {
    stopping = true;
    result.exceptionally(_ -> new Result(0, Duration.ZERO)).join();
    masters.forEach(ServerConnection::close);
  }
}
