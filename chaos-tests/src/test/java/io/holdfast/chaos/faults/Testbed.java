package io.holdfast.chaos.faults;

import static io.holdfast.chaos.rig.Deployment.SHARD;
import static io.holdfast.chaos.rig.LocalCluster.CREDENTIALS;
import static java.util.stream.Collectors.toSet;

import io.holdfast.chaos.load.Verdict;
import io.holdfast.chaos.load.Workload;
import io.holdfast.chaos.rig.Deployment;
import io.holdfast.chaos.rig.Disks;
import io.holdfast.chaos.rig.Hosts;
import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.chaos.rig.Program;
import io.holdfast.chaos.rig.Shell;
import io.holdfast.chaos.rig.Sites;
import io.holdfast.protocol.Address;
import io.lettuce.core.RedisURI;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.builders.SentinelClientBuilder;

/** A shard of three nodes and three sentinels, the clients that work on it, and ways to hurt it. */
class Testbed<D extends Deployment> implements AutoCloseable {
  /** The nodes of the shard, which come first if the cluster has others. */
  static final int NODES = 3;

  final D cluster;
  private final Hosts hosts;
  private Workload load;

  Testbed(D cluster, Hosts hosts) {
    this.cluster = cluster;
    this.hosts = hosts;
  }

  /** A new directory for data and logs, which stay there for whoever looks into a failure. */
  static Path newHome() throws IOException {
    return Files.createTempDirectory(
        Files.createDirectories(Path.of("target", "chaos").toAbsolutePath()), "run");
  }

  static Testbed<LocalCluster> holdfast(Path home, Hosts hosts) {
    var cluster = new LocalCluster(home, 3, hosts);
    for (int i = 0; i < NODES; i++) {
      cluster.addNode(SHARD, "--maxmemory", "256mb", "--threads", 2);
    }
    return new Testbed<>(cluster, hosts);
  }

  /** Jedis, set up as for Redis Sentinel. */
  static RedisSentinelClient jedis(Deployment cluster) {
    return jedisBuilder(cluster).build();
  }

  static SentinelClientBuilder<RedisSentinelClient> jedisBuilder(Deployment cluster) {
    var login = DefaultJedisClientConfig.builder().password(CREDENTIALS.password()).build();
    return RedisSentinelClient.builder()
        .masterName(SHARD)
        .sentinels(
            cluster.sentinels().stream()
                .map(one -> new HostAndPort(one.host(), one.port()))
                .collect(toSet()))
        .sentinelClientConfig(login)
        .clientConfig(login);
  }

  /** Lettuce's address, as for Redis Sentinel. */
  static RedisURI lettuceUri(Deployment cluster) {
    RedisURI.Builder uri =
        RedisURI.builder().withSentinelMasterId(SHARD).withTimeout(Duration.ofSeconds(5));
    cluster
        .sentinels()
        .forEach(one -> uri.withSentinel(one.host(), one.port(), CREDENTIALS.password()));
    return uri.withPassword(CREDENTIALS.password().toCharArray()).build();
  }

  Sites sites() {
    return (Sites) hosts;
  }

  Disks disks() {
    return (Disks) hosts;
  }

  Workload load() {
    return load;
  }

  void startLoad() {
    load = new Workload(cluster, hosts);
    load.awaitWrites();
  }

  boolean isLoaded() {
    return load != null;
  }

  Verdict finishLoad() {
    Verdict verdict = load.finish();
    load = null;
    return verdict;
  }

  Address master() {
    return load.master();
  }

  List<Address> replicas() {
    Address master = master();
    return cluster.nodes().stream().limit(NODES).filter(node -> !node.equals(master)).toList();
  }

  void kill(Address server) {
    cluster.server(server).kill();
  }

  void freeze(Address server) {
    cluster.server(server).freeze();
  }

  /** Kills a node, and starts it at once on an empty directory. */
  void restartEmpty(Address node) {
    kill(node);
    wipe(node);
    cluster.server(node).start();
  }

  void wipe(Address node) {
    Shell.run("rm -r '" + cluster.directory(node) + "'");
  }

  /** Ends every fault, and waits until every process has its place again. */
  void mend() {
    hosts.heal();
    cluster.addresses().map(cluster::server).forEach(Program::revive);
    cluster.awaitWhole();
  }

  @Override
  public void close() {
    try (hosts;
        cluster) {
      if (isLoaded()) {
        load.close();
      }
    }
  }
}
