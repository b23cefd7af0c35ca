package io.holdfast.node.commands.streams;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One story, since a cluster is slow to start. The keys are all in the slot of "a", 15495. */
class StreamsInClusterTest {
  private static final String JOBS = "{a}jobs";
  private static final String NEWS = "{a}news";

  @Test
  void aStreamOutlastsAFullSyncAFailoverAndASlotMove(@TempDir Path dir) throws IOException {
    try (TestShard cluster = new TestShard(dir)) {
      Node first = cluster.add("first");
      ServerConnection client = cluster.connect(first);
      fill(client);
      Node second = cluster.add("second");
      cluster.awaitOnline(second);
      work(client);
      cluster.assertSameData(first, second);
      Resp described = describe(client);

      Node far = cluster.addTo("far", "far");
      cluster.move("main", "far", 0, 100);
      ServerConnection forwarded = waitForNews(cluster, far, first);
      cluster.connectToSentinel().call("SENTINEL", "FAILOVER", "main");
      ServerConnection viaFar = cluster.connect(far);
      ServerConnection heir = cluster.connect(second);
      until(() -> heir.call("ROLE").asList().getFirst().asText().equals("master"));
      assertThat(describe(viaFar)).isEqualTo(described);
      assertHears(forwarded, viaFar);

      ServerConnection local = waitForNews(cluster, second, second);
      cluster.move("main", "far", 15_000, 16_000);
      assertThat(describe(viaFar)).isEqualTo(described);
      assertHears(local, viaFar);
    }
  }

  @Test
  void blockedReadersShareEntriesAndHearOfALostGroup(@TempDir Path dir) throws IOException {
    try (TestShard cluster = new TestShard(dir)) {
      Node node = cluster.add("only");
      ServerConnection client = cluster.connect(node);
      client.call("XGROUP", "CREATE", JOBS, "g", "$", "MKSTREAM");
      List<ServerConnection> workers = List.of(cluster.connect(node), cluster.connect(node));
      for (ServerConnection worker : workers) {
        worker.send("XREADGROUP", "GROUP", "g", "c", "COUNT", 1, "BLOCK", 0, "STREAMS", JOBS, ">");
      }
      until(() -> isBlocking(client, 2));
      client.call("XADD", JOBS, "7-7", "job", "one");
      until(() -> isBlocking(client, 1));
      client.call("XGROUP", "DESTROY", JOBS, "g");
      assertThat(workers.stream().map(worker -> worker.read().toString()))
          .satisfiesExactlyInAnyOrder(
              reply -> assertThat(reply).contains("7-7"),
              reply -> assertThat(reply).contains("NOGROUP"));
    }
  }

  /** Enough of everything for a snapshot to end a part within each kind of record. */
  private static void fill(ServerConnection client) {
    each(client, 6000, n -> List.of("XADD", JOBS, "*", "job", n, "by", "x".repeat(n % 50)));
    each(client, 2000, n -> List.of("XGROUP", "CREATE", JOBS, "g" + n, 0));
    each(client, 2000, n -> List.of("XGROUP", "CREATECONSUMER", JOBS, "g1", "c" + n));
    client.call("XREADGROUP", "GROUP", "g1", "c7", "COUNT", 5000, "STREAMS", JOBS, ">");
    // A replica packs what is left of these chunks otherwise than the master has it.
    client.call("XTRIM", JOBS, "MAXLEN", 5950);
  }

  private static void work(ServerConnection client) {
    each(client, 300, n -> List.of("XADD", JOBS, "MAXLEN", "~", 5900, "*", "job", n));
    client.call("XTRIM", JOBS, "MAXLEN", "~", 5555);
    client.call("XAUTOCLAIM", JOBS, "g1", "thief", 0, 0, "COUNT", 1000);
    client.call("XREADGROUP", "GROUP", "g2", "new", "COUNT", 9, "BLOCK", 0, "STREAMS", JOBS, ">");
    client.call("XREADGROUP", "GROUP", "g1", "c7", "COUNT", 9, "STREAMS", JOBS, 0);
    Resp oldest = client.call("XPENDING", JOBS, "g1").asList().get(1);
    assertThat(client.call("XACK", JOBS, "g1", oldest.asText())).isEqualTo(new Resp.Int(1));
  }

  /** All but the number of chunks. */
  private static Resp describe(ServerConnection client) {
    List<Resp> fields = client.call("XINFO", "STREAM", JOBS, "FULL", "COUNT", 0).asList();
    return new Resp.Array(fields.subList(6, fields.size()));
  }

  /**
   * Blocks on {@code $}, and then raises the stream's last id without leaving an entry. A reader
   * whose {@code $} is looked up again will miss the entry that {@link #assertHears} adds.
   */
  private static ServerConnection waitForNews(TestShard cluster, Node entrance, Node master) {
    ServerConnection owner = cluster.connect(master);
    owner.call("DEL", NEWS);
    ServerConnection reader = cluster.connect(entrance);
    reader.send("XREAD", "BLOCK", 0, "STREAMS", NEWS, "$");
    until(() -> isBlocking(owner, 1));
    owner.call("XADD", NEWS, "MAXLEN", 0, "9-9", "gone", "at once");
    return reader;
  }

  private static void assertHears(ServerConnection reader, ServerConnection writer) {
    writer.call("XSETID", NEWS, "1-0");
    writer.call("XADD", NEWS, "1-1", "news", "good");
    assertThat(reader.read().toString()).contains("1-1");
  }

  private static boolean isBlocking(ServerConnection client, int clients) {
    return client.call("INFO", "clients").asText().contains("blocked_clients:" + clients + "\r");
  }

  private static void each(ServerConnection client, int count, IntFunction<List<?>> command) {
    assertThat(client.pipeline(IntStream.range(0, count).mapToObj(command).toList()))
        .noneMatch(Resp.Err.class::isInstance);
  }
}
