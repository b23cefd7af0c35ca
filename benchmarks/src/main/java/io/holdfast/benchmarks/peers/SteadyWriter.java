package io.holdfast.benchmarks.peers;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/**
 * Overwrites random keys at a fixed rate, a batch each millisecond, and follows MOVED to the next
 * master. Every write has a value of its own, so that {@link DataSet#check} would notice its loss.
 */
final class SteadyWriter implements AutoCloseable {
  private static final int WRITES_PER_SECOND = 50_000;
  private static final long TICK = MILLISECONDS.toNanos(1);
  private static final int WRITES_PER_TICK = WRITES_PER_SECOND / 1000;
  private static final int MOST_TICKS_AT_ONCE = 20;
  private static final Duration WARM_UP = Duration.ofSeconds(2);
  private static final byte[] SET = "SET".getBytes(US_ASCII);

  private final List<ServerConnection> masters;
  private final DataSet data;
  private final int[] keys;
  private final SplittableRandom random = new SplittableRandom(1);
  private final Recorder latency = new Recorder(3);
  private final CompletableFuture<Void> done;
  private int owner;
  private volatile Duration redirection = Duration.ZERO;
  private volatile boolean stopping;

  /** Returns once it has been writing to the first master for a while. */
  SteadyWriter(List<Address> masters, DataSet data, int[] keys) throws InterruptedException {
    this.masters = masters.stream().map(at -> ServerConnection.open(at.host(), at.port())).toList();
    this.data = data;
    this.keys = keys;
    done = CompletableFuture.runAsync(this::write, Thread.ofPlatform().daemon()::start);
    Thread.sleep(WARM_UP);
  }

  /**
   * In microseconds, from when a batch was due until it was answered, for those answered since the
   * last call. So a stall is charged to every write that it delayed.
   */
  Histogram takeLatency() {
    return latency.getIntervalHistogram();
  }

  /** How long the batch that was sent to another master took, from first to last. */
  Duration redirection() {
    return redirection;
  }

  private void write() {
    long due = System.nanoTime();
    while (!stopping) {
      LockSupport.parkNanos(due - System.nanoTime());
      long ticks = Math.clamp(Math.ceilDiv(System.nanoTime() - due, TICK), 0, MOST_TICKS_AT_ONCE);
      send(batch((int) ticks * WRITES_PER_TICK));
      for (long now = System.nanoTime(); ticks > 0; ticks--, due += TICK) {
        latency.recordValue((now - due) / 1000);
      }
    }
  }

  private List<List<byte[]>> batch(int writes) {
    List<List<byte[]>> batch = new ArrayList<>(writes);
    for (int i = 0; i < writes; i++) {
      int key = keys[random.nextInt(keys.length)];
      batch.add(List.of(SET, DataSet.key(key), data.nextValue(key)));
    }
    return batch;
  }

  private void send(List<List<byte[]>> batch) {
    long start = System.nanoTime();
    List<Resp> replies = masters.get(owner).pipeline(batch);
    for (int i = 0; i < replies.size(); i++) {
      if (replies.get(i) instanceof Resp.Err(String error)) {
        if (!error.startsWith("MOVED")) {
          throw new IllegalStateException(error);
        }
        owner = (owner + 1) % masters.size();
        send(batch.subList(i, batch.size()));
        redirection = Duration.ofNanos(System.nanoTime() - start);
        return;
      }
    }
  }

  /** Throws if a write failed. */
  @Override
  public void close() {
    stopping = true;
    try {
      done.join();
    } finally {
      masters.forEach(ServerConnection::close);
    }
  }
}
