package io.holdfast.node.commands.pubsub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class PubSubTest {
  @RegisterExtension final TestNode node = new TestNode();

  @Test
  void deliversToChannelsAndPatternsInEachClientsProtocol() {
    ServerConnection plain = node.connect();
    ServerConnection modern = node.connect();
    ServerConnection publisher = node.connect();
    assertThat(plain.call("SUBSCRIBE", "news")).isEqualTo(Resp.array("subscribe", "news", 1));
    modern.call("HELLO", 3);
    modern.send("PSUBSCRIBE", "n*");
    modern.send("SSUBSCRIBE", "news");
    assertThat(next(modern)).isEqualTo(Resp.push("psubscribe", "n*", 1));
    assertThat(next(modern)).isEqualTo(Resp.push("ssubscribe", "news", 1));

    assertThat(publisher.call("PUBLISH", "news", "a\r\nb").asLong()).isEqualTo(2);
    assertThat(publisher.call("SPUBLISH", "news", "").asLong()).isEqualTo(1);
    assertThat(next(plain)).isEqualTo(Resp.array("message", "news", "a\r\nb"));
    assertThat(next(modern)).isEqualTo(Resp.push("pmessage", "n*", "news", "a\r\nb"));
    assertThat(next(modern)).isEqualTo(Resp.push("smessage", "news", ""));

    assertThat(plain.call("PING")).isEqualTo(Resp.array("pong", ""));
    assertThat(plain.tryCall("GET", "k").toString()).contains("Can't execute 'get'");
    assertThat(plain.call("RESET").asText()).isEqualTo("RESET");
    modern.close();
    await().until(() -> publisher.call("PUBLISH", "news", "x").asLong() == 0);
    assertThat(plain.call("UNSUBSCRIBE")).isEqualTo(Resp.array("unsubscribe", Resp.Nil.BULK, 0));
  }

  @Test
  void noMessageFollowsTheLastUnsubscribe() {
    ServerConnection listener = node.connect();
    ServerConnection publisher = node.connect();
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> flood =
        CompletableFuture.runAsync(
            () -> {
              while (!done.get()) {
                publisher.pipeline(Collections.nCopies(200, List.of("PUBLISH", "c", "m")));
              }
            });
    try {
      for (int i = 0; i < 200; i++) {
        assertThat(listener.call("SUBSCRIBE", "c")).isEqualTo(Resp.array("subscribe", "c", 1));
        Resp reply = listener.call("UNSUBSCRIBE");
        while (reply.equals(Resp.array("message", "c", "m"))) {
          reply = listener.read();
        }
        assertThat(reply).isEqualTo(Resp.array("unsubscribe", "c", 0));
      }
    } finally {
      done.set(true);
      flood.join();
    }
  }

  @Test
  void dropsASubscriberThatStopsReading() {
    node.connect().call("SUBSCRIBE", "c");
    ServerConnection publisher = node.connect();
    byte[] message = new byte[1 << 20];
    int sent = 0;
    while (sent < 200 && publisher.call("PUBLISH", "c", message).asLong() == 1) {
      sent++;
    }
    assertThat(sent).isBetween(32, 199);
  }

  @Test
  void raisesOnlyTheKeyspaceEventsThatAreOn() {
    ServerConnection listener = node.connect();
    ServerConnection client = node.connect();
    listener.call("PSUBSCRIBE", "*");
    client.call("CONFIG", "SET", "notify-keyspace-events", "KEx$");
    client.call("SELECT", 2);
    client.call("SET", "k", "v", "PX", 1);
    assertThat(Stream.generate(() -> next(listener)).limit(4))
        .containsExactly(
            Resp.array("pmessage", "*", "__keyspace@2__:k", "set"),
            Resp.array("pmessage", "*", "__keyevent@2__:set", "k"),
            Resp.array("pmessage", "*", "__keyspace@2__:k", "expired"),
            Resp.array("pmessage", "*", "__keyevent@2__:expired", "k"));
  }

  @Test
  void tellsOfNewKeysAndOfReadsThatMiss() {
    ServerConnection listener = node.connect();
    ServerConnection client = node.connect();
    listener.call("PSUBSCRIBE", "*");
    client.call("CONFIG", "SET", "notify-keyspace-events", "Knm$");
    Stream.of(
            "GET a",
            "SET a 1",
            "SET a 2",
            "MGET a b",
            "OBJECT ENCODING c",
            "DEL c",
            "RPUSH list x",
            "RPUSH list y",
            "EXISTS d")
        .forEach(line -> client.call((Object[]) line.split(" ")));
    assertThat(Stream.generate(() -> next(listener).asList()).limit(7))
        .map(message -> message.get(2).asText().substring(15) + " " + message.get(3).asText())
        .containsExactly(
            "a keymiss", "a new", "a set", "a set", "b keymiss", "list new", "d keymiss");
    assertThat(ClusterSetting.NOTIFY_KEYSPACE_EVENTS.since("Kn")).isEqualTo(FormatLevel.SECOND);
  }

  @Test
  void aMastersMessagesReachItsReplicasSubscribers(@TempDir Path dir) throws IOException {
    try (TestShard shard = new TestShard(dir)) {
      ServerConnection master = shard.connect(shard.add("master"));
      ServerConnection listener = shard.connect(shard.add("replica"));
      listener.call("CONFIG", "SET", "notify-keyspace-events", "E$");
      listener.call("PSUBSCRIBE", "*");
      assertThat(master.call("PUBLISH", "c", "m").asLong()).isZero();
      master.call("SET", "k", "v");
      assertThat(next(listener)).isEqualTo(Resp.array("pmessage", "*", "c", "m"));
      assertThat(next(listener)).isEqualTo(Resp.array("pmessage", "*", "__keyevent@0__:set", "k"));
    }
  }

  @Test
  void aScriptThatPublishesWithoutEndIsStoppedBeforeTheHeapIsFull() {
    node.connect().call("SUBSCRIBE", "c");
    ServerConnection publisher = node.connect();
    String flood = "while true do redis.call('publish', 'c', ARGV[1]) end";
    assertThat(publisher.tryCall("EVAL", flood, 0, "m".repeat(100_000)).toString())
        .contains("published too much");
    node.connect().call("SUBSCRIBE", "other");
    assertThat(publisher.call("PUBLISH", "other", "m".repeat(200_000)).asLong()).isEqualTo(1);
  }

  private static Resp next(ServerConnection connection) {
    return connection.poll(Duration.ofSeconds(10)).orElseThrow();
  }
}
