package io.holdfast.ops.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Ports;
import io.holdfast.sentinel.Sentinel;
import io.holdfast.sentinel.SentinelConfig;
import io.holdfast.sentinel.control.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three sentinels and a shard of two in this JVM, restarted with other secrets. */
@Tag("slow")
class SecretsTest {
  private static final String HOST = "127.0.0.1";
  private static final Credentials OLD = new Credentials("old password", "old secret");

  @TempDir Path dir;
  private final List<Address> sentinels = freeAddresses(3);
  private final List<Address> raftPorts = freeAddresses(3);
  private final List<Address> nodes = freeAddresses(2);
  private final Map<Address, AutoCloseable> running = new LinkedHashMap<>();

  @AfterEach
  void stop() throws Exception {
    for (AutoCloseable process : List.copyOf(running.values()).reversed()) {
      process.close();
    }
  }

  @Test
  void statusNamesAWrongSecret() throws Exception {
    Cluster cluster = startAll();
    List<Address> mistaken = List.of(nodes.getLast(), sentinels.getLast());
    for (Address address : mistaken) {
      restart(address, new Credentials(OLD.password(), "mistyped"));
    }
    for (Address address : mistaken) {
      awaitProblem(cluster, "is shut out: " + address + " has a different cluster secret.");
    }
    assertThat(problems(cluster)).noneMatch(problem -> problem.endsWith("is down."));
    for (Address address : mistaken) {
      restart(address, OLD);
    }
    awaitWhole(cluster);
  }

  @Test
  void maxmemoryIsSharedBySetButNotByConfigSet() throws Exception {
    Cluster cluster = startAll();
    try (var node = cluster.open(nodes.getFirst(), Duration.ofSeconds(30))) {
      node.call("CONFIG", "SET", "maxmemory", "40mb");
    }
    awaitProblem(cluster, "unequal maxmemory");
    cluster.orderWithSecret(List.of("HOLDFAST", "SET", "maxmemory", 48 << 20));
    restart(nodes.getLast(), OLD);
    awaitWhole(cluster);
    for (Address address : nodes) {
      try (var node = cluster.open(address, Duration.ofSeconds(30))) {
        patiently().until(() -> Info.of(node).number("maxmemory") == 48 << 20);
      }
    }
    assertThat(problems(cluster)).noneMatch(problem -> problem.contains("memory"));
  }

  /** The steps of docs/security.md. */
  @Test
  void bothRotateWhileTheShardTakesWrites() throws Exception {
    startAll();
    Cluster operator = new Cluster(sentinels, rotating());
    int written = 0;
    for (Address address : members()) {
      restart(address, rotating());
      awaitWhole(operator);
      write(operator, OLD, ++written);
      operator.orderWithSecret(List.of("HOLDFAST", "SET", "slowlog-max-len", written));
      if (written == 1) {
        awaitProblem(operator, "The old secret is still used from 127.0.0.1.");
      }
    }
    awaitProblem(operator, "The old password is still used from 127.0.0.1.");

    Credentials fresh = new Credentials("new password", "new secret");
    for (Address address : members()) {
      restart(address, new Credentials(fresh.password(), fresh.secret()));
      awaitWhole(operator);
      write(operator, fresh, ++written);
    }
    assertThat(problems(operator)).noneMatch(problem -> problem.startsWith("The old"));
    for (Address address : members()) {
      assertThatThrownBy(() -> new Cluster(sentinels, OLD).open(address, Cluster.TIMEOUT))
          .hasMessageContaining("WRONGPASS");
    }
    assertThatThrownBy(
            () ->
                new Cluster(sentinels, new Credentials(fresh.password(), OLD.secret()))
                    .orderWithSecret(List.of("PING")))
        .hasMessageContaining("NOPERM");
  }

  private static Credentials rotating() {
    return new Credentials("new password", "new secret").replacing(OLD.password(), OLD.secret());
  }

  /** The count shows that no earlier write was lost. */
  private void write(Cluster operator, Credentials client, int count) throws InterruptedException {
    Address master = operator.status().shards().getFirst().shard().masterNode().address();
    try (var connection = new Cluster(sentinels, client).open(master, Duration.ofSeconds(30))) {
      assertThat(connection.call("INCR", "writes").asLong()).isEqualTo(count);
    }
  }

  private Cluster startAll() throws Exception {
    for (Address address : members()) {
      restart(address, OLD);
    }
    Cluster cluster = new Cluster(sentinels, OLD);
    awaitWhole(cluster);
    return cluster;
  }

  private List<Address> members() {
    return Stream.concat(sentinels.stream(), nodes.stream()).toList();
  }

  private void restart(Address address, Credentials credentials) throws Exception {
    if (running.containsKey(address)) {
      running.get(address).close();
    }
    running.put(address, start(address, credentials));
  }

  private AutoCloseable start(Address address, Credentials credentials) throws IOException {
    Path home = dir.resolve("port-" + address.port());
    if (nodes.contains(address)) {
      NodeConfig.Builder config = NodeConfig.in(home).port(address.port()).credentials(credentials);
      return Node.start(config.join(sentinels, "main", false).build());
    }
    int raftPort = raftPorts.get(sentinels.indexOf(address)).port();
    return Sentinel.start(
        new SentinelConfig(
            address.port(),
            raftPort,
            home,
            sentinels,
            HOST,
            null,
            Duration.ofSeconds(2),
            credentials));
  }

  private static List<String> problems(Cluster cluster) throws InterruptedException {
    Status status = cluster.status();
    return new Health(status, StatusVerb.usage(cluster, status))
        .findings().stream().map(Health.Finding::problem).toList();
  }

  private static void awaitProblem(Cluster cluster, String part) {
    patiently().untilAsserted(() -> assertThat(problems(cluster)).anyMatch(p -> p.contains(part)));
  }

  private static void awaitWhole(Cluster cluster) {
    patiently().until(() -> new Health(cluster.status()).isWhole());
  }

  private static ConditionFactory patiently() {
    return await().atMost(Duration.ofSeconds(90)).ignoreExceptions();
  }

  private static List<Address> freeAddresses(int count) {
    return Stream.generate(() -> new Address(HOST, Ports.free())).limit(count).toList();
  }
}
