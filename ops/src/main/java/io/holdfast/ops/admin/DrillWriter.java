package io.holdfast.ops.admin;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;

/**
 * One client of the drill. It increments its own counter on the shard's master, and follows the
 * master as a Sentinel client would.
 *
 * <p>Each reply must exceed the last; a counter that falls back shows how many acknowledged writes
 * were lost. One hot key can be neither evicted, which would look like loss, nor evict real data.
 */
final class DrillWriter implements Runnable {
  private static final Duration PACE = Duration.ofMillis(1);
  private static final Duration RETRY = Duration.ofMillis(10);

  private final Cluster cluster;
  private final String shard;
  private final String key;
  private final Ledger ledger = new Ledger();

  DrillWriter(Cluster cluster, String shard, String key) {
    this.cluster = cluster;
    this.shard = shard;
    this.key = key;
  }

  /** What the replies to one counter's increments show. */
  static final class Ledger {
    private long acknowledged;
    private long lost;
    private long value;
    private long sentNanos;
    private long answeredNanos;
    private long longestGapNanos;

    synchronized void record(long reply, long sent, long answered) {
      lost += Math.max(0, value - reply + 1);
      if (acknowledged++ > 0) {
        longestGapNanos = Math.max(longestGapNanos, answered - answeredNanos);
      }
      value = reply;
      sentNanos = sent;
      answeredNanos = answered;
    }

    synchronized boolean hasWrittenSince(long nanos) {
      return acknowledged > 0 && sentNanos - nanos > 0;
    }

    synchronized long acknowledged() {
      return acknowledged;
    }

    synchronized long lost() {
      return lost;
    }

    synchronized Duration longestGap() {
      return Duration.ofNanos(longestGapNanos);
    }
  }

  Ledger ledger() {
    return ledger;
  }

  /** Writes until interrupted. */
  @Override
  public void run() {
    try {
      while (true) {
        follow();
        Thread.sleep(RETRY);
      }
    } catch (InterruptedException _) {
      // The drill is over.
    }
  }

  private void follow() throws InterruptedException {
    try (ServerConnection sentinel = cluster.openSentinel()) {
      while (true) {
        List<Resp> master = sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", shard).asList();
        write(new Address(master.get(0).asText(), (int) master.get(1).asLong()));
        Thread.sleep(RETRY);
      }
    } catch (UncheckedIOException | ServerException | Failure _) {
      // Try another sentinel.
    }
  }

  private void write(Address master) throws InterruptedException {
    try (ServerConnection node = cluster.open(master, Cluster.TIMEOUT)) {
      while (true) {
        long sent = System.nanoTime();
        ledger.record(node.call("INCR", key).asLong(), sent, System.nanoTime());
        Thread.sleep(PACE);
      }
    } catch (UncheckedIOException | ServerException _) {
      // The write may or may not have happened; the ledger allows both.
    }
  }
}
