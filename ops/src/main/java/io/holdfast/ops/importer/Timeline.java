package io.holdfast.ops.importer;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.admin.Info;
import io.holdfast.ops.load.Destination;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * When a master had reached which offset, from asking it often. That gives the lag, and the time at
 * which to run each change so that keys expire as they did on the master.
 */
final class Timeline {
  /** A replica's changes were made some time before it got them. */
  private static final long REPLICA_MARGIN_MILLIS = 60_000;

  /**
   * One offset.
   *
   * @param lastTime on the master's clock: all later changes were made after this
   * @param firstSeen on ours, in nanoseconds
   */
  private record Sample(long lastTime, long firstSeen, long lastSeen) {}

  private final NavigableMap<Long, Sample> samples = new TreeMap<>();
  private String history = "";

  /** Returns the master's time. */
  long sample(ServerConnection master) {
    long askedAt = System.nanoTime();
    long time = Destination.millis(master.call("TIME"));
    Info info = Info.of(master, "replication");
    long bound = time - (info.text("role").equals("master") ? 0 : REPLICA_MARGIN_MILLIS);
    add(info.text("master_replid"), info.number("master_repl_offset"), bound, askedAt);
    return bound;
  }

  private synchronized void add(String newHistory, long offset, long time, long askedAt) {
    if (!newHistory.equals(history)) {
      history = newHistory;
      samples.clear();
    }
    samples.merge(
        offset,
        new Sample(time, askedAt, askedAt),
        (old, _) -> new Sample(time, old.firstSeen(), askedAt));
  }

  /** A time no later than the change that begins at this offset. */
  synchronized long timeAt(long offset, long otherwise) {
    Map.Entry<Long, Sample> sample = samples.floorEntry(offset);
    return sample == null ? otherwise : sample.getValue().lastTime();
  }

  /** For how long the master has been known to be past this offset. It forgets what lies before. */
  synchronized Duration lag(long applied) {
    Long reached = samples.floorKey(applied);
    if (reached != null) {
      samples.headMap(reached).clear();
    }
    Map.Entry<Long, Sample> next = samples.higherEntry(applied);
    return Duration.ofNanos(next == null ? 0 : System.nanoTime() - next.getValue().firstSeen());
  }

  /** Whether all that the master had by {@code nanoTime} lies before this offset. */
  synchronized boolean isCovered(long nanoTime, long applied) {
    Map.Entry<Long, Sample> reached = samples.floorEntry(applied);
    return reached != null && reached.getValue().lastSeen() - nanoTime > 0;
  }
}
