package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.cluster.EventCursor;
import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * The cluster's events after a given number, in order, each once, from whichever sentinel has it
 * first.
 */
public final class EventFollower implements AutoCloseable {
  private static final int MAX_WAITING = 4096;

  private final Terminal terminal;
  private final SentinelChannel channel;
  private final BlockingQueue<ClusterEvent> arrivals = new ArrayBlockingQueue<>(MAX_WAITING);
  private final EventCursor cursor;

  public EventFollower(Cluster cluster, long since, Terminal terminal) {
    this.terminal = terminal;
    cursor = new EventCursor(since);
    channel =
        new SentinelChannel(
            cluster,
            ClusterEvent.CHANNEL,
            sentinel -> sentinel.call("HOLDFAST", "EVENTS", 0).asList(),
            this::arrive);
  }

  /** The number of the event last returned, or the one the follower started after. */
  long last() {
    return cursor.last();
  }

  /** The next event, or empty if none comes for {@code wait}. */
  public Optional<ClusterEvent> next(Duration wait) throws InterruptedException {
    ClusterEvent event;
    while ((event = arrivals.poll(wait.toMillis(), TimeUnit.MILLISECONDS)) != null) {
      if (cursor.beginsNewGroup(event)) {
        throw new Failure("a new group of sentinels is numbering events afresh; run this again");
      }
      long before = cursor.last();
      cursor.offer(event, this::remarkOnGap, _ -> true);
      if (cursor.last() > before) {
        return Optional.of(event);
      }
    }
    return Optional.empty();
  }

  private boolean remarkOnGap(long missed) {
    terminal.remark(
        "events %d to %d are too old; the sentinels no longer have them"
            .formatted(last() + 1, last() + missed));
    return true;
  }

  private void arrive(Resp json) throws InterruptedException {
    arrivals.put(Json.read(json.asBytes(), ClusterEvent.class));
  }

  @Override
  public void close() {
    channel.close();
  }
}
