package io.holdfast.chaos.rig;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.Main;
import io.holdfast.ops.admin.Cluster;
import io.holdfast.ops.admin.Info;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.control.Status;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Real sentinels and nodes, with a password and a secret. Closing it kills them. */
public final class LocalCluster implements Deployment {
  public static final Credentials CREDENTIALS = new Credentials("test-password", "test-secret");
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  /** What a verb printed, on either stream, and its exit status. */
  public record Outcome(int status, String output) {
    public String success() {
      assertThat(status).as(output).isZero();
      return output;
    }

    public String failure() {
      assertThat(status).as(output).isNotZero();
      return output;
    }
  }

  private final Path home;
  private final Hosts hosts;
  private final Cluster cluster;
  private final Map<Address, Path> directories = new HashMap<>();
  private final Map<Address, Program> servers = new LinkedHashMap<>();
  private final List<Address> nodes = new ArrayList<>();
  private final List<Program> programs = new ArrayList<>();
  private String classes;

  /** Starts the sentinels, on loopback. Directories and logs go under {@code home}. */
  public LocalCluster(Path home, int sentinels) {
    this(home, sentinels, Hosts.LOOPBACK);
  }

  /** Deals the sentinels, and then the nodes, out to the hosts. */
  public LocalCluster(Path home, int sentinels, Hosts hosts) {
    this(home, sentinels, hosts, Program.CLASSES);
  }

  /** The same with the classes of another {@link Release}. */
  public LocalCluster(Path home, int sentinels, Hosts hosts, String classes) {
    this.classes = classes;
    this.home = home;
    this.hosts = hosts;
    cluster =
        new Cluster(
            IntStream.range(0, sentinels).mapToObj(hosts::newAddress).toList(), CREDENTIALS);
    cluster.sentinels().forEach(this::startBlankSentinel);
  }

  /** Waits long enough for a busy machine. */
  public static ConditionFactory patiently() {
    return Awaitility.await().atMost(PATIENCE).pollDelay(Duration.ZERO).ignoreExceptions();
  }

  /** Every process that is started or restarted from now on runs these classes. */
  public void install(String others) {
    classes = others;
    programs.forEach(program -> program.environment().put("HOLDFAST_CLASSPATH", others));
  }

  public Address addNode(String shard, Object... flags) {
    return addNodeAt(hosts.newAddress(nodes.size()), shard, flags);
  }

  public Address addNodeAt(Address address, String shard, Object... flags) {
    nodes.add(address);
    serve("node", address, Stream.concat(Stream.of("--shard", shard), Stream.of(flags)));
    return address;
  }

  /** On an empty directory. Whatever ran at the address must have ended. */
  public void startBlankSentinel(Address address) {
    serve("sentinel", address, Stream.of());
  }

  @Override
  public List<Address> sentinels() {
    return cluster.sentinels();
  }

  @Override
  public List<Address> nodes() {
    return nodes;
  }

  @Override
  public Program server(Address address) {
    return servers.get(address);
  }

  @Override
  public Path directory(Address address) {
    return directories.get(address);
  }

  @Override
  public void handOver() throws InterruptedException {
    try (ServerConnection sentinel = open(leader())) {
      sentinel.call("SENTINEL", "FAILOVER", SHARD);
    }
  }

  @Override
  public Address leader() throws InterruptedException {
    return status().sentinels().stream()
        .filter(Status.Voter::leader)
        .map(Status.Voter::address)
        .findAny()
        .orElse(sentinels().getFirst());
  }

  public Status status() throws InterruptedException {
    return cluster.status();
  }

  public Address master(String shard) throws InterruptedException {
    return status().map().shard(shard).orElseThrow().masterNode().address();
  }

  public ServerConnection open(Address address) {
    return cluster.open(address, PATIENCE);
  }

  public Resp call(Address server, Object... words) {
    try (ServerConnection connection = open(server)) {
      return connection.call(words);
    }
  }

  public Info info(Address node) {
    try (ServerConnection connection = open(node)) {
      return Info.of(connection);
    }
  }

  /** How many full syncs the nodes have sent since they started. */
  public long fullSyncs() {
    return nodes.stream().mapToLong(node -> info(node).number("sync_full")).sum();
  }

  /** Waits until every node answers reads, whatever {@code status} says. */
  public void awaitServing() {
    patiently().untilAsserted(this::readFromEveryNode);
  }

  private void readFromEveryNode() {
    nodes.forEach(node -> call(node, "DBSIZE"));
  }

  /**
   * Waits until every sentinel is in the group, and every node that was added serves or follows.
   */
  @Override
  public void awaitWhole() {
    patiently()
        .untilAsserted(
            () -> {
              readFromEveryNode(); // The sentinels may not know yet that one has restarted.
              assertThat(status().sentinels())
                  .hasSameSizeAs(sentinels())
                  .noneMatch(Status.Voter::down);
              assertThat(run("status", "--wait", "0s").success())
                  .contains(nodes.stream().map(Address::toString).toList());
            });
  }

  /** Runs an operator's verb against the cluster, in this JVM. */
  public Outcome run(Object... words) throws InterruptedException {
    return runWith(Map.of(), words);
  }

  public Outcome runWith(Map<String, String> overrides, Object... words)
      throws InterruptedException {
    Map<String, String> environment = new HashMap<>(environment());
    environment.putAll(overrides);
    var output = new StringWriter();
    var writer = new PrintWriter(output, true);
    String[] args = Stream.of(words).map(String::valueOf).toArray(String[]::new);
    return new Outcome(
        Main.run(new Terminal(writer, writer), environment, args), output.toString());
  }

  /** Starts a verb as a process of its own, which ends with the cluster. */
  public Program spawn(List<?> words) {
    return spawn(List.of(), words);
  }

  private Program spawn(List<String> prefix, List<?> words) {
    ProcessBuilder launcher = Program.launcher(prefix, environment(), words);
    launcher.environment().put("HOLDFAST_CLASSPATH", classes);
    var program =
        new Program(home.resolve(programs.size() + "-" + words.getFirst() + ".log"), launcher);
    programs.add(program);
    return program;
  }

  private void serve(String verb, Address address, Stream<?> flags) {
    Path dir = home.resolve(programs.size() + "-" + verb);
    Stream<?> words =
        Stream.of(verb, "--bind", address.host(), "--port", address.port(), "--dir", dir);
    directories.put(address, dir);
    hosts.provide(address, dir);
    servers.put(address, spawn(hosts.enter(address), Stream.concat(words, flags).toList()));
  }

  private Map<String, String> environment() {
    return Map.of(
        "HOLDFAST_SENTINELS", sentinels().stream().map(Address::toString).collect(joining(",")),
        "HOLDFAST_THREADS", "1",
        "HOLDFAST_PASSWORD", CREDENTIALS.password(),
        "HOLDFAST_CLUSTER_SECRET", CREDENTIALS.secret());
  }

  @Override
  public void close() {
    programs.forEach(Program::kill);
  }
}
