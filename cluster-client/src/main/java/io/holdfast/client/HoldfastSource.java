package io.holdfast.client;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** Follows Holdfast's versioned map and numbered events. */
final class HoldfastSource implements TopologySource {
  private static final long NOT_YET = -1;

  private final Consumer<Topology> sink;
  private final Events events;
  private ClusterMap map = ClusterMap.EMPTY;
  private List<Address> sentinels = List.of();
  private long lastEvent = NOT_YET;
  private long lastEventMillis;
  private boolean atNode;

  HoldfastSource(Consumer<Topology> sink, Events events) {
    this.sink = sink;
    this.events = events;
  }

  @Override
  public boolean attach(Server server) throws IOException {
    Resp cluster = server.tryAsk("HF.CLUSTER");
    atNode = cluster instanceof Resp.Array;
    if (atNode) {
      // A node's copy of the map lets a client start while every sentinel is down.
      List<Resp> items = cluster.asList();
      sentinels = items.stream().skip(1).map(item -> Address.parse(item.asText())).toList();
      accept(Json.read(items.get(0).asBytes(), ClusterMap.class), server);
      return false;
    }
    server.ask("SUBSCRIBE", ClusterMap.CHANNEL);
    server.ask("SUBSCRIBE", ClusterEvent.CHANNEL);
    return true;
  }

  @Override
  public void refresh(Server server) throws IOException {
    if (atNode) {
      return;
    }
    // Before the first map is installed, so that no event after connect() returns is passed over.
    if (lastEvent == NOT_YET) {
      skipOldEvents(server);
    }
    accept(Json.read(server.ask("HOLDFAST", "MAP").asBytes(), ClusterMap.class), server);
    catchUp(server);
    if (!map.shards().isEmpty()) {
      sentinels = server.fellowSentinels(map.shards().firstKey());
    }
  }

  private void skipOldEvents(Server server) throws IOException {
    byte[] status = server.ask("HOLDFAST", "STATUS").asBytes();
    long newest = Json.MAPPER.readTree(status).path("lastEvent").asLong();
    List<ClusterEvent> recent = eventsAfter(Math.max(0, newest - 1), server);
    lastEventMillis = recent.isEmpty() ? 0 : recent.get(0).timeMillis();
    lastEvent = newest;
  }

  @Override
  public void pushed(Server server, Signals.Message message) throws IOException {
    if (message.channel().equals(ClusterMap.CHANNEL)) {
      accept(Json.read(message.text(), ClusterMap.class), server);
    } else if (message.channel().equals(ClusterEvent.CHANNEL)) {
      ClusterEvent event = Json.read(message.text(), ClusterEvent.class);
      if (event.number() == lastEvent + 1) {
        deliver(event);
      } else {
        catchUp(server);
      }
    }
  }

  /** Reads from the last event seen, whose presence shows that the numbering still holds. */
  private void catchUp(Server server) throws IOException {
    List<ClusterEvent> recent = eventsAfter(Math.max(0, lastEvent - 1), server);
    if (lastEvent > 0 && (recent.isEmpty() || recent.get(0).timeMillis() != lastEventMillis)) {
      // Sentinels that were founded anew count from 1 again.
      List<ClusterEvent> all = eventsAfter(0, server);
      if (!all.isEmpty() && all.get(0).number() == 1 && all.get(0).timeMillis() > lastEventMillis) {
        lastEvent = 0;
        recent = all;
      }
    }
    for (ClusterEvent event : recent) {
      if (!deliver(event)) {
        return;
      }
    }
  }

  private static List<ClusterEvent> eventsAfter(long number, Server server) throws IOException {
    return server.ask("HOLDFAST", "EVENTS", number).asList().stream()
        .map(json -> Json.read(json.asBytes(), ClusterEvent.class))
        .toList();
  }

  /** Returns false if the listeners are too far behind; a later refresh will try again. */
  private boolean deliver(ClusterEvent event) {
    long missed = event.number() - lastEvent - 1;
    if (missed > 0) {
      if (!events.publish(new Event.Missed(missed))) {
        return false;
      }
      lastEvent += missed;
    }
    if (missed >= 0) {
      if (!events.publish(Events.parse(event.name(), event.payload()))) {
        return false;
      }
      lastEvent++;
      lastEventMillis = event.timeMillis();
    }
    return true;
  }

  private void accept(ClusterMap offered, Server server) throws IOException {
    if (!offered.founded()) {
      return;
    }
    if (map.founded() && !offered.clusterId().equals(map.clusterId())) {
      if (!server.configured()) {
        throw new IOException(server.address() + " now belongs to another cluster");
      }
      lastEvent = 0;
    } else if (offered.version() <= map.version()) {
      return;
    }
    map = offered;
    List<Topology.Group> groups =
        map.shards().values().stream()
            .filter(shard -> !shard.failingOver())
            .map(HoldfastSource::group)
            .toList();
    boolean single = map.shards().size() == 1;
    sink.accept(new Topology(single ? Topology.Kind.SINGLE : Topology.Kind.SHARDED, groups));
  }

  private static Topology.Group group(Shard shard) {
    List<Address> replicas =
        shard.replicas().stream()
            .filter(node -> shard.inSync().contains(node.member()))
            .filter(node -> !shard.down().contains(node.member()))
            .map(NodeInfo::address)
            .toList();
    return new Topology.Group(shard.masterNode().address(), replicas, shard.slots());
  }

  @Override
  public List<Address> peers() {
    return sentinels;
  }
}
