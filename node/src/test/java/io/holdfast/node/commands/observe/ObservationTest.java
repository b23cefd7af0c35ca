package io.holdfast.node.commands.observe;

import static io.holdfast.node.TestShard.until;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.stats.CommandFigures;
import io.holdfast.protocol.resp.Resp;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ObservationTest {
  @RegisterExtension final TestNode node = new TestNode();
  private ServerConnection client;

  @BeforeEach
  void connect() {
    client = node.connect();
  }

  @Test
  void countsCallsRefusalsAndFailuresUntilReset() {
    client.call("SET", "k", "text");
    client.tryCall("INCR", "k");
    client.tryCall("LPUSH", "k", "x");
    client.tryCall("GET");
    client.tryCall("NONSENSE");
    client.call("EVAL", "return redis.call('get', 'k')", 0);
    assertThat(client.call("INFO", "ALL").asText())
        .containsPattern("cmdstat_get:calls=1,usec=\\d+,.*,rejected_calls=1,failed_calls=0")
        .containsPattern("cmdstat_incr:calls=1,.*,rejected_calls=0,failed_calls=1")
        .contains("errorstat_ERR:count=3", "errorstat_WRONGTYPE:count=1", "total_error_replies:4");

    client.call("CONFIG", "RESETSTAT");
    client.call("GET", "k");
    assertThat(client.call("INFO", "ALL").asText())
        .containsPattern("cmdstat_get:calls=1,.*,rejected_calls=0")
        .doesNotContain("cmdstat_incr", "errorstat_");
  }

  @Test
  void countsAreExactUnderLoadThoughTimesAreSampled() {
    int sent = load();
    CommandFigures gets = node.node().engine().statistics().commands().get("get");
    long timed = IntStream.range(0, CommandFigures.BUCKETS).mapToLong(gets::runsIn).sum();
    assertThat(gets.calls()).isEqualTo(sent);
    assertThat(timed).isBetween(sent * 9L / 10, sent * 11L / 10);
    until(() -> figure("instantaneous_ops_per_sec") > 100);
    until(() -> figure("instantaneous_ops_per_sec") == 0);
  }

  @Test
  void countsTrafficAndUnsavedChanges() {
    client.call("SET", "a", "v".repeat(5000));
    client.call("SET", "b", "1");
    client.call("GET", "a");
    assertThat(figure("total_net_input_bytes")).isBetween(5000L, 5500L);
    assertThat(figure("total_net_output_bytes")).isBetween(5000L, 5500L);
    assertThat(figure("rdb_changes_since_last_save")).isEqualTo(2);
    client.call("SAVE");
    client.call("DEL", "b");
    assertThat(figure("rdb_changes_since_last_save")).isEqualTo(1);
  }

  @Test
  void aCapacityAboveOursGetsOurs() {
    Map.of("slowlog-max-len", "16384", "acllog-max-len", "16384", "maxclients", "100000")
        .forEach(
            (name, most) -> {
              client.call("CONFIG", "SET", name, 1_000_000);
              assertThat(client.call("CONFIG", "GET", name).asList().getLast().asText())
                  .isEqualTo(most);
            });
  }

  @Test
  void theSlowLogKeepsTheNewestCutToSizeAndWithoutSecrets() {
    load();
    client.call("CONFIG", "SET", "slowlog-log-slower-than", 0, "slowlog-max-len", 4);
    client.call("PING");
    client.tryCall("AUTH", "hunter2");
    client.tryCall("HELLO", 2, "AUTH", "nobody", "hunter2");
    client.tryCall("CONFIG", "SET", "requirepass", "hunter2");
    client.call("SET", "k", "v".repeat(200));
    assertThat(client.call("SLOWLOG", "GET", -1).asList())
        .map(entry -> String.join(" ", words(entry)))
        .containsExactly(
            "SET k " + "v".repeat(128) + "... (72 more bytes)",
            "CONFIG SET (redacted) (redacted)",
            "HELLO (redacted) (redacted) (redacted) (redacted)",
            "AUTH (redacted)");

    client.call(Collections.nCopies(40, "del").toArray());
    assertThat(words(client.call("SLOWLOG", "GET", 1).asList().getFirst()))
        .hasSize(32)
        .endsWith("... (9 more arguments)");
    client.call("CONFIG", "SET", "slowlog-log-slower-than", -1);
    client.call("SLOWLOG", "RESET");
    assertThat(client.call("SLOWLOG", "LEN").asLong()).isZero();
  }

  @Test
  void aSlowCommandIsLoggedAmidQuickOnes() {
    load();
    String spin = "local n = 0 for i = 1, 3e7 do n = n + i end";
    client.call("EVAL", spin, 0);
    assertThat(client.call("SLOWLOG", "GET", -1).asList())
        .map(ObservationTest::words)
        .contains(List.of("EVAL", spin, "0"));
    assertThat(client.call("LATENCY", "HISTOGRAM", "eval").asList().getFirst().asText())
        .isEqualTo("eval");
  }

  @Test
  void aMonitorSeesEachCommandOnceAndNoSecret() throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), node.port())) {
      socket.setSoTimeout(30_000);
      var lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
      load();
      socket.getOutputStream().write("MONITOR\r\n".getBytes(ISO_8859_1));
      assertThat(lines.readLine()).isEqualTo("+OK");

      client.call("SET", "k", "a\"\r\n\0");
      client.tryCall("AUTH", "hunter2");
      client.tryCall("CONFIG", "SET", "requirepass", "hunter2");
      client.call("BLPOP", "list", "0.01");
      client.call("EVAL", "redis.call('get', 'k')", 0);
      client.pipeline(List.of(List.of("MULTI"), List.of("GET", "k"), List.of("EXEC")));
      assertThat(lines.lines().limit(8))
          .map(line -> line.replaceFirst("^\\+\\d+\\.\\d{6} \\[0 (127.0.0.1:\\d+] )?", ""))
          .containsExactly(
              "\"SET\" \"k\" \"a\\\"\\r\\n\\x00\"",
              "\"AUTH\" \"(redacted)\"",
              "\"BLPOP\" \"list\" \"0.01\"",
              "\"EVAL\" \"redis.call('get', 'k')\" \"0\"",
              "lua] \"get\" \"k\"",
              "\"MULTI\"",
              "\"GET\" \"k\"",
              "\"EXEC\"");
    }
  }

  @Test
  void aMonitorThatDoesNotReadIsDropped() throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), node.port())) {
      socket.getOutputStream().write("MONITOR\r\n".getBytes(ISO_8859_1));
      until(() -> client.call("CLIENT", "LIST").asText().contains("flags=O"));
      List<String> escapesToFourKilobytes = List.of("EXISTS", "\0".repeat(1000));
      for (int i = 0; i < 15; i++) {
        client.pipeline(Collections.nCopies(1000, escapesToFourKilobytes));
      }
      until(() -> figure("connected_clients") == 1);
    }
  }

  /** Keeps the client's thread busy for long enough that it samples. Returns how many GETs. */
  private int load() {
    int sent = 0;
    for (long start = System.nanoTime(); System.nanoTime() - start < 300e6 || sent < 50_000; ) {
      sent += client.pipeline(Collections.nCopies(5000, List.of("GET", "absent"))).size();
    }
    return sent;
  }

  private long figure(String name) {
    return ((Number) node.node().engine().info().figures().get(name)).longValue();
  }

  private static List<String> words(Resp entry) {
    return entry.asList().get(3).asList().stream().map(Resp::asText).toList();
  }
}
