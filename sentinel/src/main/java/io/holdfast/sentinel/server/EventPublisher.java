package io.holdfast.sentinel.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.sentinel.core.ClusterState;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells subscribers and the log what has changed. Use it on the clients' event loop. */
public final class EventPublisher {
  private static final Logger LOG = LoggerFactory.getLogger(EventPublisher.class);

  /** Clients listen for these, but to a reader they repeat what the lines beside them say. */
  private static final Set<String> UNLOGGED =
      Set.of(
          "+odown",
          "-odown",
          "+new-epoch",
          "+selected-slave",
          "+promoted-slave",
          "+failover-end",
          "+slave");

  private final Clients clients;
  private final long startedAtMillis = System.currentTimeMillis();

  public EventPublisher(Clients clients) {
    this.clients = clients;
  }

  public void publish(ClusterState before, ClusterState after) {
    clients.publish(ClusterMap.CHANNEL, Json.bytes(after.map().withoutUsers()));
    for (ClusterEvent event : after.eventsAfter(before.lastEvent())) {
      if (event.name().equals("-user")) {
        clients.all().stream().filter(s -> s.user.equals(event.payload())).forEach(Session::close);
      }
      if (!offersStandby(event, after.map())) {
        clients.publish(event.name(), event.payload().getBytes(UTF_8));
      }
      clients.publish(ClusterEvent.CHANNEL, Json.bytes(event));
      if (event.timeMillis() >= startedAtMillis && !UNLOGGED.contains(event.name())) {
        String reason = event.fields().get("reason");
        LOG.info("{} {}{}", event.name(), event.payload(), reason == null ? "" : ": " + reason);
      }
    }
  }

  /** A Redis Sentinel client may start to read from a node that {@code +slave} names. */
  private static boolean offersStandby(ClusterEvent event, ClusterMap map) {
    String id = event.fields().getOrDefault("node", "");
    return event.name().equals("+slave")
        && map.shardOf(id).flatMap(shard -> shard.node(id)).filter(NodeInfo::standby).isPresent();
  }
}
