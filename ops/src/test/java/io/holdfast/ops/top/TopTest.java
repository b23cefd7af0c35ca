package io.holdfast.ops.top;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.Node;
import io.holdfast.ops.Run;
import io.holdfast.ops.Servers;
import io.holdfast.ops.top.Report.Prefix;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.Ports;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TopTest extends Servers {
  @Test
  void findsTheTroubleOnEveryShard() throws Exception {
    startCluster("first", "second");
    fill(2000);
    target.call("SET", "blob:wide", "x".repeat(200_000));
    target.call("CLIENT", "SETNAME", "checkout");
    List<List<String>> load = new ArrayList<>(Collections.nCopies(200, List.of("GET", "user:7")));
    load.add(List.of("GET", "blob:wide"));
    AtomicBoolean done = new AtomicBoolean();
    var traffic =
        CompletableFuture.runAsync(
            () -> {
              while (!done.get()) {
                target.pipeline(load);
              }
            });

    String json;
    try {
      json = succeed("top", "--json", "--every-key", "--interval", "1s");
    } finally {
      done.set(true);
      traffic.join();
    }

    Report report = Json.read(json, Report.class);
    assertThat(report.hottestByRequests().getFirst().key()).isEqualTo("user:7");
    assertThat(report.hottestByBytes().getFirst().key()).isEqualTo("blob:wide");
    assertThat(report.biggestKeys().getFirst().key()).isEqualTo("blob:wide");
    assertThat(report.prefixes()).extracting(Prefix::prefix).containsExactly("blob:", "user:");
    assertThat(report.prefixes().getLast().keys()).isEqualTo(2000);
    assertThat(report.keysMeasured()).isEqualTo(2001);
    assertThat(report.busiestClients()).extracting(Report.Client::name).contains("checkout");
  }

  @Test
  void aPartOfTheKeysIsScaledUpAndSaysSo() throws Exception {
    String server = "127.0.0.1:" + startNode().port();
    fill(20_000);

    Run run = Run.of("top", "--server", server, "--interval", "500ms");

    assertThat(run.out())
        .containsPattern("Memory by prefix, estimated from [\\d,]+ of 20,000 keys")
        .containsPattern("20,000 +user:");
  }

  @Test
  void aKeysNameStaysText() throws Exception {
    Node node = startNode();
    target.call("SELECT", 3);
    target.call("SET", "é\033[2J\n:\\".getBytes(UTF_8), "v");
    target.call("SET", new byte[] {'a', (byte) 0xff, 0}, "v");
    target.call("SET", "k".repeat(1000), "v");

    assertThat(Run.of("top", "--server", "127.0.0.1:" + node.port(), "--interval", "500ms").out())
        .contains("db3    é\\x1b[2J\\x0a:\\x5c", "a\\xff\\x00", " " + "k".repeat(256) + "...\n")
        .doesNotContain("\033");
  }

  @Test
  void aNodeThatDoesNotAnswerIsNamed() throws Exception {
    String server = "127.0.0.1:" + Ports.free();

    Run run = Run.of("top", "--server", server, "--interval", "500ms");

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).startsWith(server + " is left out: ");
    assertThat(Run.of("top", "--interval", "1m").failure()).contains("500ms to 10s");
  }

  private void fill(int keys) {
    target.pipeline(
        IntStream.range(0, keys).mapToObj(i -> List.of("SET", "user:" + i, "v")).toList());
  }
}
