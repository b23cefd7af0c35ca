package io.holdfast.node.scripting;

import static io.holdfast.node.TestShard.until;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestNode;
import io.holdfast.node.TestShard;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.differential.Peer;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.forward.TestProxy;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.text.RespWriter;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class FunctionsTest {
  private static final String COUNTERS =
      """
      #!lua name=counters
      redis.register_function('bump', function(keys) return redis.call('INCR', keys[1]) end)
      redis.register_function{function_name='peek', flags={'no-writes'}, description='',
        callback=function(keys) return redis.call('GET', keys[1]) end}
      """;

  @RegisterExtension final TestNode node = new TestNode();

  /** The key "b" is in the lower half of the slots, and "a" in the upper. */
  @Test
  void librariesReachReplicasAndNewShardsAndOutliveAMaster(@TempDir Path dir) throws IOException {
    try (TestShard cluster = new TestShard(dir)) {
      Node first = cluster.add("first");
      ServerConnection master = cluster.connect(first);
      master.call("FUNCTION", "LOAD", COUNTERS);
      Node replica = cluster.add("replica");
      List<Resp> before = cluster.digest(first);
      master.call("MULTI");
      master.call("FUNCTION", "LOAD", constant("version", 1));
      master.call("EXEC");
      assertThat(cluster.digest(first)).isNotEqualTo(before);
      assertThat(master.call("FCALL", "bump", 1, "b").asLong()).isEqualTo(1);
      cluster.assertSameData(first, replica);
      assertThat(cluster.connect(replica).call("FCALL", "peek", 1, "b").asText()).isEqualTo("1");
      assertThatThrownBy(() -> cluster.connect(replica).call("FCALL", "bump", 1, "b"))
          .hasMessageStartingWith("READONLY");

      Node second = cluster.addTo("second", "second");
      assertThat(names(cluster.connect(second))).containsExactly("counters", "version");
      cluster.move("main", "second", 8192, 16_383);
      try (TestProxy proxy = new TestProxy(cluster)) {
        ServerConnection client = proxy.connect();
        assertThat(client.call("FCALL", "bump", 1, "a").asLong()).isEqualTo(1);
        client.call("FUNCTION", "LOAD", "REPLACE", constant("version", 2));
        assertThat(client.call("FCALL", "version", 1, "a").asLong()).isEqualTo(2);
        assertThat(client.call("FCALL", "version", 1, "b").asLong()).isEqualTo(2);
        assertThat(names(client)).containsExactly("counters", "version");
      }

      // On the cluster port a command is for one shard, and a move leaves the target's own alone.
      ServerConnection secondAlone = cluster.connect(second.clusterPort());
      secondAlone.call("FUNCTION", "LOAD", "REPLACE", constant("version", 3));
      cluster.move("main", "second", 8000, 8191);
      assertThat(secondAlone.call("FCALL", "version", 1, "a").asLong()).isEqualTo(3);

      // A shard that has no slots misses changes, and catches up when it gets some.
      cluster.move("second", "main", 8000, 16_383);
      until(() -> first.engine().admission().slots().ownsAll());
      master.call("FUNCTION", "DELETE", "version");
      cluster.move("main", "second", 8192, 16_383);
      assertThat(names(secondAlone)).containsExactly("counters");

      first.close();
      until(() -> replica.engine().admission().servingState().mode() == ServingState.Mode.MASTER);
      assertThat(cluster.connect(replica).call("FCALL", "bump", 1, "b").asLong()).isEqualTo(2);
    }
  }

  @Test
  void aRestoreTakesAllTheLibrariesOrNone() {
    ServerConnection client = node.connect();
    client.call("FUNCTION", "LOAD", COUNTERS);
    client.call("FUNCTION", "LOAD", constant("version", 1));
    byte[] dump = client.call("FUNCTION", "DUMP").asBytes();
    client.call("FUNCTION", "FLUSH");
    client.call("FUNCTION", "LOAD", constant("version", 2));
    client.call("FUNCTION", "LOAD", constant("other", 0));

    assertThatThrownBy(() -> client.call("FUNCTION", "RESTORE", dump))
        .hasMessage("ERR Library version already exists");
    assertThat(names(client)).containsExactly("other", "version");
    client.call("FUNCTION", "RESTORE", dump, "REPLACE");
    assertThat(names(client)).containsExactly("counters", "other", "version");
    assertThat(client.call("FCALL", "version", 0).asLong()).isEqualTo(1);
    client.call("FUNCTION", "RESTORE", dump, "FLUSH");
    assertThat(names(client)).containsExactly("counters", "version");
  }

  @Test
  void aLibraryThatMisbehavesWhileLoadingChangesNothing() {
    ServerConnection client = node.connect();
    client.call("FUNCTION", "LOAD", constant("version", 1));
    String header = "#!lua name=version\n";
    assertThatThrownBy(
            () -> client.call("FUNCTION", "LOAD", "REPLACE", header + "redis.call('SET', 'k', 1)"))
        .hasMessageContaining("cannot run commands");
    assertThatThrownBy(
            () -> client.call("FUNCTION", "LOAD", "REPLACE", header + "while true do end"))
        .hasMessageEndingWith("FUNCTION LOAD timeout");
    String many = "for i = 0, 10000 do redis.register_function('f' .. i, type) end";
    assertThat(client.tryCall("FUNCTION", "LOAD", "REPLACE", header + many))
        .isInstanceOf(Resp.Err.class);
    assertThat(client.call("DBSIZE").asLong()).isZero();
    assertThat(client.call("FCALL", "version", 0).asLong()).isEqualTo(1);
  }

  @Test
  void anEndlessFunctionIsShownAndKilled() {
    ServerConnection runner = node.connect();
    ServerConnection operator = node.connect();
    runner.call(
        "FUNCTION",
        "LOAD",
        COUNTERS + "redis.register_function('spin', function() while true do end end)");
    runner.send("FCALL", "spin", 0, "why");
    until(() -> !running(operator).isNil());
    assertThat(running(operator).asMap().get("command"))
        .isEqualTo(Resp.command("FCALL", "spin", 0, "why"));
    assertThatThrownBy(() -> operator.call("SCRIPT", "KILL")).hasMessageContaining("FUNCTION KILL");
    operator.call("FUNCTION", "KILL");
    assertThat(runner.read().toString()).contains("killed by user with FUNCTION KILL");
    assertThat(running(operator).isNil()).isTrue();
    assertThat(runner.call("FCALL", "bump", 1, "n").asLong()).isEqualTo(1);
  }

  @Test
  void besideAnOlderReleaseOnlyAFlushIsTakenAndItLeavesNothingToReplay() {
    ServerConnection client = node.connect();
    Engine engine = node.node().engine();
    engine.admission().level().follow(1);
    assertThatThrownBy(() -> client.call("FUNCTION", "LOAD", COUNTERS))
        .hasMessageContaining("upgraded");
    client.call("FUNCTION", "FLUSH");
    try (Buffer state = new Buffer()) {
      engine.shardState().all().forEach(each -> each.writeTo(new RespWriter(state)));
      assertThat(state.toBytes()).asString(ISO_8859_1).doesNotContain("LIBRARY");
    }
  }

  @Test
  @Tag("peer")
  void aDumpPassesToValkeyAndBack(@TempDir Path dir) throws IOException {
    ServerConnection client = node.connect();
    client.call("FUNCTION", "LOAD", COUNTERS);
    try (Peer peer = new Peer("valkey", "valkey-server", dir);
        ServerConnection valkey = peer.connect()) {
      valkey.call("FUNCTION", "RESTORE", client.call("FUNCTION", "DUMP").asBytes());
      valkey.call("FUNCTION", "LOAD", constant("version", 1));
      client.call("FUNCTION", "RESTORE", valkey.call("FUNCTION", "DUMP").asBytes(), "FLUSH");
    }
    assertThat(names(client)).containsExactly("counters", "version");
  }

  /** A library with one function of its own name. */
  private static String constant(String name, int result) {
    return "#!lua name=%s\nredis.register_function('%s', function() return %d end)"
        .formatted(name, name, result);
  }

  private static List<String> names(ServerConnection client) {
    return client.call("FUNCTION", "LIST").asList().stream()
        .map(library -> library.asList().get(1).asText())
        .toList();
  }

  private static Resp running(ServerConnection client) {
    return client.call("FUNCTION", "STATS").asList().get(1);
  }
}
