package io.holdfast.sentinel;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.commands.OperatorProof;
import io.holdfast.sentinel.control.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Real sentinels and fake nodes in this process, on loopback. */
final class TestCluster implements AutoCloseable {
  static final Credentials CREDENTIALS = new Credentials("password", "secret");

  final List<Host> sentinels = new ArrayList<>();
  private final List<AutoCloseable> parts = new ArrayList<>();
  private final Path root;

  /** A sentinel's address and directory, and the process that is there now. */
  final class Host implements AutoCloseable {
    Address address = freeAddress();
    int raftPort = Ports.free();
    Path dir;
    Sentinel process;

    Host() throws IOException {
      wipe();
      parts.add(this);
    }

    void wipe() throws IOException {
      dir = Files.createTempDirectory(root, "sentinel");
    }

    void start() throws IOException {
      start(addresses(), CREDENTIALS);
    }

    void start(List<Address> listed, Credentials credentials) throws IOException {
      process =
          Sentinel.start(
              new SentinelConfig(
                  address.port(),
                  raftPort,
                  dir,
                  listed,
                  "127.0.0.1",
                  address.host(),
                  Duration.ofSeconds(1),
                  credentials));
    }

    ServerConnection connect() {
      return ServerConnection.open(
          address.host(), address.port(), Duration.ofSeconds(30), CREDENTIALS.password());
    }

    /** Runs a command as an operator who has the secret. */
    Resp call(Object... words) {
      try (ServerConnection connection = connect()) {
        OperatorProof.present(connection, CREDENTIALS);
        return connection.tryCall(words);
      }
    }

    Status status() {
      return Json.read(call("HOLDFAST", "STATUS").asBytes(), Status.class);
    }

    String id() {
      return call("SENTINEL", "MYID").asText();
    }

    Shard shard() {
      return status().map().shard("main").orElse(null);
    }

    @Override
    public void close() {
      if (process != null) {
        process.close();
      }
    }
  }

  TestCluster(Path root, int size) throws IOException {
    this.root = root;
    while (sentinels.size() < size) {
      addHost();
    }
  }

  Host addHost() throws IOException {
    sentinels.add(new Host());
    return sentinels.getLast();
  }

  List<Address> addresses() {
    return sentinels.stream().map(host -> host.address).toList();
  }

  void start() throws IOException {
    for (Host host : sentinels) {
      host.start();
    }
    awaitGroup();
  }

  /** Waits until every host's sentinel has a leader, and knows just these as the voters. */
  void awaitGroup() {
    List<String> expected = sentinels.stream().map(s -> s.id() + s.address).sorted().toList();
    for (Host host : sentinels) {
      await(
          () -> {
            Status status = host.status();
            Stream<String> voters = status.sentinels().stream().map(v -> v.id() + v.address());
            return status.waiting() == null
                && status.map().founded()
                && voters.toList().equals(expected);
          });
    }
  }

  Host leader() {
    Callable<Optional<Status.Voter>> named =
        () ->
            sentinels.getFirst().status().sentinels().stream()
                .filter(Status.Voter::leader)
                .findFirst();
    Address leader = patiently().until(named, Optional::isPresent).orElseThrow().address();
    return sentinels.get(addresses().indexOf(leader));
  }

  List<Host> others(Host host) {
    return sentinels.stream().filter(other -> !other.equals(host)).toList();
  }

  /** Starts a node whose log has come this far, and waits until every sentinel has it in sync. */
  FakeNode addNode(String id, long offset) throws IOException {
    return addNode(id, offset, false);
  }

  /** The same, but a standby is only waited for until it is online. */
  FakeNode addNode(String id, long offset, boolean standby) throws IOException {
    FakeNode node = new FakeNode(id, offset, standby, addresses(), CREDENTIALS.clusterSecret());
    parts.add(node);
    for (Host host : sentinels) {
      await(
          () ->
              host.status().shards().stream()
                  .flatMap(shard -> shard.nodes().stream())
                  .anyMatch(n -> n.info().id().equals(id) && n.inSync() != standby && n.online()));
    }
    return node;
  }

  static void await(Callable<Boolean> condition) {
    patiently().until(condition);
  }

  static ConditionFactory patiently() {
    return Awaitility.await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25))
        .atMost(Duration.ofSeconds(30));
  }

  static Address freeAddress() {
    return new Address("127.0.0.1", Ports.free());
  }

  @Override
  public void close() throws Exception {
    for (AutoCloseable part : parts) {
      part.close();
    }
  }
}
