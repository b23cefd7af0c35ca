package io.holdfast.ops.importer;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.ops.Run;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.resp.Resp;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Runs every command of docs/migration.md, in order, with real servers in place of its names. */
class MigrationGuideTest extends WithPeers {
  @Test
  void everyCommandWorks() throws Exception {
    startNode();
    Peer old = valkey("appendonly yes", "appendfsync always");
    Peer sentinel =
        peer(
            "valkey/bin/valkey-sentinel",
            "sentinel monitor other 127.0.0.1 " + Ports.free() + " 1",
            "sentinel monitor mymaster 127.0.0.1 " + old.port + " 1");
    Peer cluster = valkey("cluster-enabled yes", "cluster-port " + Ports.free());
    Peer next = valkey(Peer.NO_PASSWORD);
    cluster.client.call("CLUSTER", "ADDSLOTSRANGE", 0, 16383);
    patiently().until(() -> cluster.client.tryCall("SET", "greeting", "hi").equals(Resp.Simple.OK));
    old.client.call("SET", "greeting", "hi");
    old.client.call("SAVE");
    Map<String, Object> real =
        Map.of(
            "redis://old-cache:6379", old.url(),
            "redis://old-sentinel:26379", sentinel.url(),
            "redis://old-cluster-node:7000", cluster.url(),
            "new-valkey:6379", "127.0.0.1:" + next.port,
            "dump.rdb", old.dir.resolve("dump.rdb"),
            "appendonlydir", old.dir.resolve("appendonlydir"),
            "back.rdb", dir.resolve("back.rdb"));
    List<String> lines =
        Files.readAllLines(Path.of(System.getProperty("holdfast.root"), "docs/migration.md"))
            .stream()
            .map(String::strip)
            .filter(line -> line.startsWith("holdfast "))
            .toList();
    assertThat(lines).hasSize(9);

    for (String line : lines) {
      Object[] words =
          Stream.of(line.split(" ", -1)).skip(1).map(w -> real.getOrDefault(w, w)).toArray();
      if (line.startsWith("holdfast import") && !line.matches(".*--(compare|into).*")) {
        target.call("FLUSHALL");
      }
      if (line.contains("--follow")) {
        var follow = own(new Follow(command(words)));
        follow.awaitCopy();
        follow.interrupt();
      } else if (line.contains("--into")) {
        assertThat(Run.of(words).status()).as(line).isZero();
      } else if (line.startsWith("holdfast export")) {
        assertThat(Run.of("export", words[1], "--from", into.getLast()).status()).isZero();
      } else {
        succeed(words);
      }
      assertThat(target.call("GET", "greeting")).as(line).isEqualTo(Resp.bulk("hi"));
    }

    assertThat(next.client.call("GET", "greeting")).isEqualTo(Resp.bulk("hi"));
  }
}
