package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * The cluster's events after a given number, in order, each once, from whichever sentinel has it
 * first.
 */
public final class EventFeed implements AutoCloseable {
  private static final int REMEMBERED = 4096;

  private final Terminal terminal;
  private final SentinelChannel channel;
  private final BlockingQueue<ClusterEvent> arrivals = new ArrayBlockingQueue<>(REMEMBERED);
  private final TreeMap<Long, ClusterEvent> seen = new TreeMap<>();
  private long last;

  public EventFeed(Cluster cluster, long since, Terminal terminal) {
    this.terminal = terminal;
    last = since;
    channel =
        new SentinelChannel(
            cluster,
            ClusterEvent.CHANNEL,
            sentinel -> sentinel.call("HOLDFAST", "EVENTS", 0).asList(),
            this::arrive);
  }

  /** The number of the event last returned, or the one the feed started after. */
  long last() {
    return last;
  }

  /** The next event, or empty if none comes for {@code wait}. */
  public Optional<ClusterEvent> next(Duration wait) throws InterruptedException {
    ClusterEvent event;
    while ((event = arrivals.poll(wait.toMillis(), TimeUnit.MILLISECONDS)) != null) {
      remember(event);
      if (event.number() > last) {
        if (event.number() > last + 1) {
          terminal.remark(
              "events %d to %d are too old; the sentinels no longer have them"
                  .formatted(last + 1, event.number() - 1));
        }
        last = event.number();
        return Optional.of(event);
      }
    }
    return Optional.empty();
  }

  /** A new group counts from 1 again. Dropping its events as repeats would hide them. */
  private void remember(ClusterEvent event) {
    ClusterEvent earlier = seen.putIfAbsent(event.number(), event);
    if (earlier != null && !earlier.equals(event)) {
      throw new Failure("a new group of sentinels is numbering events afresh; run this again");
    }
    if (seen.size() > REMEMBERED) {
      seen.pollFirstEntry();
    }
  }

  private void arrive(Resp json) throws InterruptedException {
    arrivals.put(Json.read(json.asBytes(), ClusterEvent.class));
  }

  @Override
  public void close() {
    channel.close();
  }
}
