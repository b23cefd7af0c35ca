package io.holdfast.client;

import io.holdfast.client.Published.ShardMap;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.EventCursor;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** Follows Holdfast's versioned map and numbered events. */
final class HoldfastSource implements TopologySource {
  private static final long NOT_YET = -1;

  private final Consumer<Topology> sink;
  private final Events events;
  private ShardMap map = ShardMap.EMPTY;
  private List<Address> sentinels = List.of();
  private EventCursor cursor = new EventCursor(NOT_YET);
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
      accept(Published.map(items.get(0).asText()), server);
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
    if (cursor.last() == NOT_YET) {
      skipOldEvents(server);
    }
    accept(Published.map(server.ask("HOLDFAST", "MAP").asText()), server);
    catchUp(server);
    if (!map.shards().isEmpty()) {
      sentinels = server.fellowSentinels(map.shards().get(0));
    }
  }

  private void skipOldEvents(Server server) throws IOException {
    long newest =
        JsonTree.parse(server.ask("HOLDFAST", "STATUS").asText()).get("lastEvent").number();
    List<ClusterEvent> recent = eventsAfter(Math.max(0, newest - 1), server);
    cursor = new EventCursor(newest);
    // As a repeat, it shows the cursor which event it stands at.
    recent.stream().filter(event -> event.number() == newest).forEach(this::deliver);
  }

  @Override
  public void pushed(Server server, Signals.Message message) throws IOException {
    if (message.channel().equals(ClusterMap.CHANNEL)) {
      accept(Published.map(message.text()), server);
    } else if (message.channel().equals(ClusterEvent.CHANNEL)) {
      ClusterEvent event = Published.event(message.text());
      if (event.number() == cursor.last() + 1) {
        deliver(event);
      } else {
        catchUp(server);
      }
    }
  }

  /** Reads from the last event seen, whose presence shows that the numbering still holds. */
  private void catchUp(Server server) throws IOException {
    List<ClusterEvent> recent = eventsAfter(Math.max(0, cursor.last() - 1), server);
    if (cursor.last() > 0 && (recent.isEmpty() || !cursor.isAt(recent.get(0)))) {

      List<ClusterEvent> all = eventsAfter(0, server);
      if (!all.isEmpty() && cursor.beginsNewGroup(all.get(0))) {
        cursor = new EventCursor(0);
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
        .map(json -> Published.event(json.asText()))
        .toList();
  }

  /** Returns false if the listeners are too far behind; a later refresh will try again. */
  private boolean deliver(ClusterEvent event) {
    return cursor.offer(
        event,
        missed -> events.publish(new Event.Missed(missed)),
        next -> events.publish(Events.parse(next.name(), next.payload())));
  }

  private void accept(ShardMap offered, Server server) throws IOException {
    if (!offered.founded()) {
      return;
    }
    if (map.founded() && !offered.clusterId().equals(map.clusterId())) {
      if (!server.configured()) {
        throw new IOException(server.address() + " now belongs to another cluster");
      }
      cursor = new EventCursor(0);
    } else if (offered.version() <= map.version()) {
      return;
    }
    map = offered;
    sink.accept(map.topology());
  }

  @Override
  public List<Address> peers() {
    return sentinels;
  }
}
