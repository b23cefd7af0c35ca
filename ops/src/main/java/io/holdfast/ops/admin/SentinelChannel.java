package io.holdfast.ops.admin;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.protocol.resp.RespException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/**
 * One of the sentinels' channels, heard from all of them at once, so that one that dies, freezes or
 * is cut off costs neither a message nor a delay. A listener subscribes before it reads what went
 * before, which leaves no gap between the two. The audience must bear repeats.
 */
public final class SentinelChannel implements AutoCloseable {
  private static final Duration RETRY = Duration.ofMillis(500);

  /** Is called on several threads. */
  public interface Audience {
    void hear(Resp message) throws InterruptedException;
  }

  private final Cluster cluster;
  private final String channel;
  private final Function<ServerConnection, List<Resp>> earlier;
  private final Audience audience;
  private final List<Thread> listeners;

  /** {@code earlier} asks a sentinel for what a new subscriber has missed. */
  public SentinelChannel(
      Cluster cluster,
      String channel,
      Function<ServerConnection, List<Resp>> earlier,
      Audience audience) {
    this.cluster = cluster;
    this.channel = channel;
    this.earlier = earlier;
    this.audience = audience;
    listeners =
        cluster.sentinels().stream()
            .map(sentinel -> Thread.ofVirtual().unstarted(() -> keepListening(sentinel)))
            .toList();
    listeners.forEach(Thread::start);
  }

  private void keepListening(Address sentinel) {
    try {
      while (true) {
        listen(sentinel);
        Thread.sleep(RETRY);
      }
    } catch (InterruptedException _) {
      // It is closed.
    }
  }

  private void listen(Address sentinel) throws InterruptedException {
    try (ServerConnection live = cluster.open(sentinel, Cluster.TIMEOUT)) {
      live.call("SUBSCRIBE", channel);
      try (ServerConnection past = cluster.open(sentinel, Cluster.TIMEOUT)) {
        for (Resp message : earlier.apply(past)) {
          audience.hear(message);
        }
      }
      while (true) {
        // Whatever follows a PING, its pong or a message, shows that the link is alive.
        List<Resp> message = live.poll(Cluster.TIMEOUT).orElseGet(() -> live.call("PING")).asList();
        if (message.getFirst().asText().equals("message")) {
          audience.hear(message.getLast());
        }
      }
    } catch (UncheckedIOException | ServerException | RespException _) {
      // The other sentinels carry on meanwhile.
    }
  }

  @Override
  public void close() {
    listeners.forEach(Thread::interrupt);
  }
}
