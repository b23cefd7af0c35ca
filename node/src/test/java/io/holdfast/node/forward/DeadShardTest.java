package io.holdfast.node.forward;

import static io.holdfast.node.TestShard.until;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.resp.Resp;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The key "b" is the first shard's, and "a" the second's. */
class DeadShardTest {
  @Test
  @Tag("slow")
  void aDeadShardTakesOnlyItsOwnSlotsDown(@TempDir Path dir) throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (TestShard cluster = new TestShard(dir)) {
      int port = Ports.free();
      Node first = cluster.add("first", config -> config.memcachedPort(port));
      Node second = cluster.addTo("second", "second");
      cluster.move("main", "second", 8192, 16_383);
      ServerConnection client = cluster.connect(first);
      client.call("MSET", "a", 1, "b", 2);
      try (Socket memcached = new Socket(loopback, port);
          TestProxy proxy = new TestProxy(cluster)) {
        memcached.setSoTimeout(30_000);
        memcached.getOutputStream().write("get a b\r\n".getBytes(US_ASCII));
        String values = "VALUE a 0 1\r\n1\r\nVALUE b 0 1\r\n2\r\nEND\r\n";
        assertThat(memcached.getInputStream().readNBytes(values.length()))
            .asString(US_ASCII)
            .isEqualTo(values);

        ServerConnection monitor = proxy.connect();
        until(() -> monitor.call("INFO").asText().contains("db0:keys=2,"));
        memcached.getOutputStream().write("lru_crawler metadump all\r\n".getBytes(US_ASCII));
        var lines = new BufferedReader(new InputStreamReader(memcached.getInputStream(), US_ASCII));
        assertThat(lines.lines().takeWhile(line -> !line.equals("END")).map(l -> l.substring(0, 5)))
            .containsExactlyInAnyOrder("key=a", "key=b");

        second.close();
        until(() -> monitor.call("INFO").asText().contains("proxy_shards_answering:1\r\n"));
        assertThat(monitor.call("INFO").asText()).contains("db0:keys=2,");
        memcached.getOutputStream().write("get a b\r\n".getBytes(US_ASCII));
        assertThat(memcached.getInputStream().readAllBytes())
            .asString(US_ASCII)
            .matches("SERVER_ERROR MASTERDOWN .*\r\n");
      }
      List<Resp> replies =
          client.pipeline(
              List.of(
                  List.of("MGET", "a", "b"),
                  List.of("DBSIZE"),
                  List.of("INCR", "b"),
                  List.of("PUBLISH", "news", 1)));
      assertThat(replies.subList(0, 2)).allMatch(reply -> reply.toString().contains("MASTERDOWN"));
      assertThat(replies.subList(2, 4)).containsExactly(new Resp.Int(3), new Resp.Int(0));

      assertAWriteThatRanInPartSaysSo(cluster, first, port);

      cluster.addTo("second", "second");
      until(() -> client.tryCall("GET", "a").equals(Resp.bulk("1")));
    }
  }

  private static void assertAWriteThatRanInPartSaysSo(TestShard cluster, Node node, int port)
      throws IOException {
    String inPart = "UNKNOWN the command ran only in part: shard 'second' has no master in reach";
    try (Socket memcached = new Socket(InetAddress.getLoopbackAddress(), port)) {
      memcached.setSoTimeout(30_000);
      memcached.getOutputStream().write("flush_all\r\nquit\r\n".getBytes(US_ASCII));
      ServerConnection sendBatcher = cluster.connect(node);
      sendBatcher.send("FLUSHALL");
      List<Resp> replies =
          cluster
              .connect(node)
              .pipeline(
                  List.of(
                      List.of("MSET", "a", 1, "b", 2),
                      List.of("DEL", "a", "b"),
                      List.of("DEL", "a", "d")));
      assertThat(replies.subList(0, 2)).containsOnly(new Resp.Err(inPart));
      assertThat(replies.getLast().toString()).contains("MASTERDOWN");
      assertThat(sendBatcher.poll(Duration.ofSeconds(30))).contains(new Resp.Err(inPart));
      assertThat(memcached.getInputStream().readAllBytes())
          .asString(US_ASCII)
          .isEqualTo("SERVER_ERROR " + inPart + "\r\n");
    }
  }
}
