package io.holdfast.chaos.rig;

import static io.holdfast.chaos.rig.LocalCluster.CREDENTIALS;
import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.admin.Info;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Three Valkey servers and three Sentinels that give up on a master after 1 s, for comparison. */
public final class ValkeyCluster implements Deployment {
  private static final Path SERVER =
      Path.of(
          System.getenv()
              .getOrDefault(
                  "HOLDFAST_PEERS", System.getProperty("user.home") + "/.cache/holdfast-peers"),
          "valkey/bin/valkey-server");

  private final Path home;
  private final Hosts hosts;
  private final List<Address> nodes;
  private final List<Address> sentinels;
  private final Map<Address, Program> servers = new HashMap<>();

  public ValkeyCluster(Path home, Hosts hosts) throws IOException {
    this.home = home;
    this.hosts = hosts;
    nodes = IntStream.range(0, 3).mapToObj(hosts::newAddress).toList();
    sentinels = IntStream.range(0, 3).mapToObj(hosts::newAddress).toList();
    Address master = nodes.getFirst();
    String where = master.host() + " " + master.port();
    for (Address node : nodes) {
      start(
          node,
          """
          save ""
          repl-diskless-sync-delay 0
          masterauth %s
          %s
          """
              .formatted(CREDENTIALS.password(), node.equals(master) ? "" : "replicaof " + where));
    }
    // Sentinel looks for replicas only every ten seconds, so let it find them the first time.
    patiently().until(() -> info(master).number("connected_slaves") == 2);
    for (Address sentinel : sentinels) {
      start(
          sentinel,
          """
          sentinel monitor %1$s %2$s 2
          sentinel auth-pass %1$s %3$s
          sentinel down-after-milliseconds %1$s 1000
          sentinel failover-timeout %1$s 3000
          """
              .formatted(SHARD, where, CREDENTIALS.password()),
          "--sentinel");
    }
  }

  @Override
  public List<Address> nodes() {
    return nodes;
  }

  @Override
  public List<Address> sentinels() {
    return sentinels;
  }

  @Override
  public Program server(Address address) {
    return servers.get(address);
  }

  @Override
  public Path directory(Address address) {
    return home.resolve("valkey-" + address.port());
  }

  @Override
  public Address leader() {
    return sentinels.getFirst();
  }

  /** The form of Valkey 9 that pauses writes, and so should lose none. */
  @Override
  public void handOver() {
    patiently().until(() -> call(leader(), "SENTINEL", "FAILOVER", SHARD, "COORDINATED") != null);
  }

  /** Sentinel takes ten seconds or more to turn an old master into a replica, so this helps it. */
  @Override
  public void awaitWhole() {
    patiently()
        .untilAsserted(
            () -> {
              List<Address> named =
                  sentinels.stream().map(this::masterIfContent).distinct().toList();
              assertThat(named).hasSize(1);
              Address master = named.getFirst();
              for (Address node : nodes) {
                if (!node.equals(master)) {
                  call(node, "REPLICAOF", master.host(), master.port());
                  assertThat(info(node).text("master_link_status")).isEqualTo("up");
                }
              }
            });
  }

  private Address masterIfContent(Address sentinel) {
    Map<String, Resp> master = call(sentinel, "SENTINEL", "MASTER", SHARD).asMap();
    assertThat(master.get("flags").asText()).isEqualTo("master");
    assertThat(master.get("num-other-sentinels").asText()).isEqualTo("2");
    assertThat(call(sentinel, "SENTINEL", "REPLICAS", SHARD).asList())
        .extracting(replica -> replica.asMap().get("flags").asText())
        .containsExactly("slave", "slave");
    return Address.parse(master.get("ip").asText() + ":" + master.get("port").asText());
  }

  private void start(Address address, String settings, String... flags) throws IOException {
    Path dir = Files.createDirectories(directory(address));
    Path config =
        Files.writeString(
            dir.resolve("valkey.conf"),
            "bind %s\nport %d\ndir \"%s\"\nrequirepass %s\n%s"
                .formatted(address.host(), address.port(), dir, CREDENTIALS.password(), settings));
    List<String> command = new ArrayList<>(hosts.enter(address));
    command.addAll(List.of(SERVER.toString(), config.toString()));
    command.addAll(List.of(flags));
    servers.put(address, new Program(dir.resolve("log"), new ProcessBuilder(command)));
  }

  private static Resp call(Address address, Object... words) {
    try (ServerConnection connection = open(address)) {
      return connection.call(words);
    }
  }

  private static Info info(Address address) {
    try (ServerConnection connection = open(address)) {
      return Info.of(connection);
    }
  }

  private static ServerConnection open(Address address) {
    return ServerConnection.open(
        address.host(), address.port(), Duration.ofSeconds(3), CREDENTIALS.password());
  }

  @Override
  public void close() {
    servers.values().forEach(Program::kill);
  }
}
