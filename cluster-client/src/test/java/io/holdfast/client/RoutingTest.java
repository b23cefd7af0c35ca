package io.holdfast.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.protocol.Json;
import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** With two shards, "bar" and "baz" belong to the first and "foo" to the second. */
class RoutingTest extends Fixture {
  private final FakeNode first = open(new FakeNode(new FakeNode.Data()));
  private final FakeNode second = open(new FakeNode(new FakeNode.Data()));
  private final FakeSentinel sentinel = open(new FakeSentinel());

  @Test
  void splitsByShardAndJoinsInOrder() {
    sentinel.appoint(first, second);
    HoldfastClient<String> client = connect(sentinel);
    List.of("bar", "foo", "baz").forEach(key -> client.set(key, key + "!"));
    assertThat(second.data.values).containsOnlyKeys("foo");
    assertThat(client.mget("baz", "foo", "none", "bar"))
        .containsExactly("baz!", "foo!", null, "bar!");
    assertThat(first.count("MGET") + second.count("MGET")).isEqualTo(2);
    assertThat(client.del("bar", "foo", "none")).isEqualTo(2);
  }

  @Test
  void aWriteThatReachedOnlySomeShardsIsNotCalledUnapplied() throws Exception {
    sentinel.appoint(first, second);
    HoldfastClient<String> client = connect(sentinel);
    second.on("DEL", (session, words) -> new Resp.Err("NOPERM no"));
    assertThatThrownBy(() -> client.del("bar", "foo")).isInstanceOf(OutcomeUnknownException.class);
  }

  @Test
  void takesPushedMapsAndIgnoresOlderOnes() {
    sentinel.appoint(first);
    String old = Json.text(sentinel.map);
    HoldfastClient<String> client = connect(sentinel);
    List<Event> events = new CopyOnWriteArrayList<>();
    open(client.onEvent(Event.class, events::add));
    sentinel.appoint(second);
    sentinel.publish("holdfast:map", old);
    sentinel.announce("+marker", "");
    until(() -> !events.isEmpty());
    client.set("k", "v");
    assertThat(second.data.values).containsOnlyKeys("k");
  }

  @Test
  void aMissedPushDoesNotStrandIt() throws Exception {
    sentinel.appoint(first);
    HoldfastClient<String> client = connect(sentinel);
    first.on("HF.ONCE", (session, words) -> new Resp.Err("READONLY a replica"));
    sentinel.map = FakeSentinel.map(2, List.of(List.of(second.address())));
    assertThat(client.withTimeout(Duration.ofSeconds(4)).incr("n")).isEqualTo(1);
    assertThat(second.data.values).containsOnlyKeys("n");
  }

  @Test
  void leavesASentinelThatHasFallenBehind() throws Exception {
    sentinel.appoint(first);
    FakeSentinel ahead = open(new FakeSentinel());
    ahead.map = FakeSentinel.map(2, List.of(List.of(second.address())));
    HoldfastClient<String> client =
        open(HoldfastClient.connect(sentinel.address() + " , " + ahead.address()));
    first.close();
    assertThat(client.incr("n")).isEqualTo(1);
  }

  @Test
  void startsFromANodeAndFindsItsSentinels() {
    sentinel.appoint(first, second);
    String map = Json.text(sentinel.map);
    first.on("HF.CLUSTER", (session, words) -> Resp.array(map, sentinel.address()));
    HoldfastClient<String> client = connect(first);
    client.set("foo", "v");
    assertThat(second.data.values).containsOnlyKeys("foo");
    until(() -> sentinel.count("SUBSCRIBE") == 2);
  }

  @Test
  void servesWithEverySentinelDown() throws Exception {
    sentinel.appoint(first);
    HoldfastClient<String> client = connect(sentinel);
    sentinel.close();
    first.dropConnections();
    assertThat(client.incr("n")).isEqualTo(1);
  }

  @Test
  void readsFromReplicasOnlyWhenAskedAndFallsBack() throws Exception {
    first.data.values.put("who", Resp.bulk("master"));
    second.data.values.put("who", Resp.bulk("replica"));
    sentinel.map = FakeSentinel.map(1, List.of(List.of(first.address(), second.address())));
    HoldfastClient<String> client = connect(sentinel);
    until(() -> client.withReplicaReads().get("who").equals("replica"));
    assertThat(client.get("who")).isEqualTo("master");
    client.withReplicaReads().set("k", "v");
    assertThat(first.data.values).containsKey("k");
    second.close();
    assertThat(client.withReplicaReads().get("who")).isEqualTo("master");
  }

  @Test
  void aBurstOfRedirectsCausesOneRefresh() {
    FakeServer seed = open(new FakeServer("cluster"));
    // As in Valkey, so that the connection is not closed when the node leaves the map.
    first.on("HF.HELLO", (session, words) -> new Resp.Err("ERR unknown command"));
    AtomicReference<FakeServer> owner = new AtomicReference<>(first);
    seed.on(
        "CLUSTER",
        (session, words) ->
            Resp.array(Resp.array(0, 16_383, Resp.array("", owner.get().address().port()))));
    long start = System.nanoTime();
    HoldfastClient<String> client = connect(seed);
    client.async().get("warm").join();
    Resp moved = new Resp.Err("MOVED 1 " + second.address());
    first.on(
        "GET",
        (session, words) -> {
          Thread.sleep(1); // So that the burst outlasts the refresh.
          return moved;
        });
    owner.set(second);
    Pipeline<String> pipeline = client.pipeline();
    for (int i = 0; i < 200; i++) {
      assertThat(pipeline.get("k" + i)).isNotDone();
    }
    pipeline.execute();
    assertThat(second.count("GET")).isEqualTo(200);
    until(() -> seed.count("CLUSTER") > 1);
    long periodic = Duration.ofNanos(System.nanoTime() - start).toSeconds() / 5;
    assertThat(seed.count("CLUSTER") - periodic).isLessThanOrEqualTo(2);
  }
}
