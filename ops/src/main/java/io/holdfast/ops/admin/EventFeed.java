package io.holdfast.ops.admin;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.protocol.resp.RespException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * The cluster's events after a given number, in order, each once.
 *
 * <p>It listens to every sentinel at once and takes each number from whichever has it first, so a
 * sentinel that dies, freezes or is cut off costs neither an event nor a delay. A listener
 * subscribes before it reads the history, which leaves no gap between the two.
 */
public final class EventFeed implements AutoCloseable {
  private static final Duration RETRY = Duration.ofMillis(500);
  private static final int REMEMBERED = 4096;

  private final Cluster cluster;
  private final Terminal terminal;
  private final List<Thread> listeners;
  private final BlockingQueue<ClusterEvent> arrivals = new ArrayBlockingQueue<>(REMEMBERED);
  private final TreeMap<Long, ClusterEvent> seen = new TreeMap<>();
  private long last;

  public EventFeed(Cluster cluster, long since, Terminal terminal) {
    this.cluster = cluster;
    this.terminal = terminal;
    last = since;
    listeners =
        cluster.sentinels().stream()
            .map(sentinel -> Thread.ofVirtual().unstarted(() -> keepListening(sentinel)))
            .toList();
    listeners.forEach(Thread::start);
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

  private void keepListening(Address sentinel) {
    try {
      while (true) {
        listen(sentinel);
        Thread.sleep(RETRY);
      }
    } catch (InterruptedException _) {
      // The feed is closed.
    }
  }

  private void listen(Address sentinel) throws InterruptedException {
    try (ServerConnection live = cluster.open(sentinel, Cluster.TIMEOUT)) {
      live.call("SUBSCRIBE", "holdfast:events");
      try (ServerConnection past = cluster.open(sentinel, Cluster.TIMEOUT)) {
        for (Resp json : past.call("HOLDFAST", "EVENTS", 0).asList()) {
          arrive(json);
        }
      }
      while (true) {
        // Whatever follows a PING, its pong or an event, shows that the link is alive.
        List<Resp> message = live.poll(Cluster.TIMEOUT).orElseGet(() -> live.call("PING")).asList();
        if (message.getFirst().asText().equals("message")) {
          arrive(message.getLast());
        }
      }
    } catch (UncheckedIOException | ServerException | RespException _) {
      // The other sentinels carry on meanwhile.
    }
  }

  private void arrive(Resp json) throws InterruptedException {
    arrivals.put(Json.read(json.asBytes(), ClusterEvent.class));
  }

  @Override
  public void close() {
    listeners.forEach(Thread::interrupt);
  }
}
