package io.holdfast.client;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** A Holdfast sentinel whose map and events a test dictates. */
final class FakeSentinel extends FakeServer {
  final List<ClusterEvent> events = new CopyOnWriteArrayList<>();
  volatile ClusterMap map = ClusterMap.EMPTY;
  private long lastEvent;
  private long clock;

  FakeSentinel() {
    super("sentinel");
    on(
        "HOLDFAST",
        (session, words) ->
            switch (words.get(1).asText()) {
              case "MAP" -> Resp.bulk(Json.text(map));
              case "STATUS" -> Resp.bulk(Json.text(Map.of("lastEvent", events.size())));
              default ->
                  Resp.of(
                      events.stream()
                          .filter(event -> event.number() > words.get(2).asLong())
                          .map(Json::text)
                          .toList());
            });
  }

  /** Returns a map whose shards share the slots evenly. Each lists its master, then replicas. */
  static ClusterMap map(long version, List<List<Address>> shards) {
    Map<String, Object> byName = new TreeMap<>();
    int width = Slots.COUNT / shards.size();
    for (List<Address> nodes : shards) {
      int first = byName.size() * width;
      String name = "s" + byName.size();
      byName.put(
          name,
          Map.of(
              "name", name,
              "phase", "SERVING",
              "master", member(nodes.get(0)),
              "inSync", nodes.stream().map(FakeSentinel::member).toList(),
              "slots", List.of(Map.of("first", first, "last", first + width - 1)),
              "nodes", nodes.stream().map(n -> Map.of("member", member(n), "address", n)).toList(),
              "down", List.of()));
    }
    return Json.read(
        Json.text(
            Map.of("clusterId", "c", "version", version, "shards", byName, "settings", Map.of())),
        ClusterMap.class);
  }

  private static Map<String, Object> member(Address node) {
    return Map.of("id", node.toString(), "incarnation", 1);
  }

  /** Makes each of these the master of one shard, and tells the subscribers. */
  void appoint(FakeServer... masters) {
    map = map(map.version() + 1, Stream.of(masters).map(m -> List.of(m.address())).toList());
    publish("holdfast:map", Json.text(map));
  }

  /** Records an event without telling anyone. */
  ClusterEvent record(String name, String payload) {
    ClusterEvent event = new ClusterEvent(++lastEvent, ++clock, name, payload, new TreeMap<>());
    events.add(event);
    return event;
  }

  void startCountingAgain() {
    events.clear();
    lastEvent = 0;
  }

  void forgetNextEvent() {
    lastEvent++;
  }

  void announce(String name, String payload) {
    publish("holdfast:events", Json.text(record(name, payload)));
  }
}
