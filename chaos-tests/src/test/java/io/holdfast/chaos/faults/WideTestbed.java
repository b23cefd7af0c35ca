package io.holdfast.chaos.faults;

import static io.holdfast.chaos.faults.ReshardingTest.OTHER;
import static io.holdfast.chaos.rig.Deployment.SHARD;
import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.chaos.load.Audited;
import io.holdfast.chaos.load.ExactCounters;
import io.holdfast.chaos.load.Finding;
import io.holdfast.chaos.load.FullCache;
import io.holdfast.chaos.load.NearCaches;
import io.holdfast.chaos.load.Queues;
import io.holdfast.chaos.load.Receipts;
import io.holdfast.chaos.load.Verdict;
import io.holdfast.chaos.rig.Disks;
import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.chaos.rig.Sites;
import io.holdfast.client.HoldfastClient;
import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Move;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import redis.clients.jedis.RedisSentinelClient;

/**
 * A testbed as users run one: nodes with many threads, a second shard, disks that can fail, and
 * queues, exactly-once counters, near caches and a full cache beside the usual clients. Needs root.
 */
final class WideTestbed extends Testbed<LocalCluster> {
  private static final long MAX_MEMORY = 128 << 20;

  /** More than the room that a sentinel's log has set aside. */
  private static final int MOST_SETTINGS = 400;

  private final Path home;
  private final Sites sites;
  private final Disks disks;
  private final List<Audited> audited = new ArrayList<>();
  private HoldfastClient<String> client;
  private RedisSentinelClient jedis;
  private FullCache cache;
  private NearCaches nearCaches;

  private WideTestbed(Path home, LocalCluster cluster, Sites sites, Disks disks) {
    super(cluster, disks);
    this.home = home;
    this.sites = sites;
    this.disks = disks;
  }

  static WideTestbed start(Path home) throws IOException {
    var sites = new Sites(home);
    var disks = new Disks(sites);
    var bed = new WideTestbed(home, new LocalCluster(home, 3, disks), sites, disks);
    bed.addShard(SHARD, NODES); // The first shard gets the slots.
    bed.addShard(OTHER, 2);
    return bed;
  }

  private void addShard(String name, int nodes) {
    for (int i = 0; i < nodes; i++) {
      cluster.addNode(
          name, "--threads", 8, "--maxmemory", MAX_MEMORY, "--maxmemory-policy", "volatile-lru");
    }
    cluster.awaitWhole();
  }

  @Override
  Sites sites() {
    return sites;
  }

  @Override
  void startLoad() {
    String sentinels = cluster.sentinels().stream().map(Address::toString).collect(joining(","));
    client =
        HoldfastClient.builder(sentinels)
            .password(LocalCluster.CREDENTIALS.password())
            .timeout(Duration.ofSeconds(30))
            .connect();
    jedis = jedis(cluster);
    jedis.flushAll();
    cache = new FullCache(client, MAX_MEMORY);
    audited.addAll(List.of(cache, new ExactCounters(client), new Queues(client, jedis)));
    nearCaches = new NearCaches(home, sentinels, sites.enter(cluster.nodes().getFirst()));
    audited.add(nearCaches);
    super.startLoad();
  }

  NearCaches nearCaches() {
    return nearCaches;
  }

  @Override
  Verdict finishLoad() {
    try {
      List<Finding> findings = audited.stream().map(Audited::finish).toList();
      return super.finishLoad().with(findings);
    } finally {
      stopAudited();
    }
  }

  private void stopAudited() {
    if (!audited.isEmpty()) {
      audited.forEach(Audited::close);
      audited.clear();
      client.close();
      jedis.close();
    }
  }

  /** Gives the second shard half of the slots, or takes them back. */
  void moveSlots(Runnable whileCopying) throws Exception {
    boolean away = cluster.status().map().shard(OTHER).orElseThrow().slots().isEmpty();
    if (!away) {
      cache.makeRoom();
    }
    var verb =
        new FutureTask<>(() -> away ? cluster.run("rebalance") : cluster.run("drain", OTHER));
    try (ServerConnection maps = cluster.open(cluster.leader())) {
      maps.call("SUBSCRIBE", "holdfast:map");
      Thread.ofPlatform().daemon().start(verb);
      ReshardingTest.awaitPhase(maps, Move.Phase.COPYING);
    }
    whileCopying.run();
    verb.get().success();
    cache.resume();
  }

  /** Fills the leader's disk, and changes a setting until the leader has noticed. */
  void fillLeadersDisk() throws InterruptedException {
    Address leader = cluster.leader();
    int logged = cluster.server(leader).output().length();
    disks.fill(leader);
    try (ServerConnection master = cluster.open(master())) {
      for (int i = 0; cluster.server(leader).output().indexOf("No space", logged) < 0; i++) {
        if (i == MOST_SETTINGS) {
          throw new IllegalStateException(leader + " never found its disk full");
        }
        master.tryCall("CONFIG", "SET", "slowlog-max-len", 100 + i);
      }
    }
  }

  void fillDisk(Address node) {
    disks.fill(node);
    awaitDisk(node, "full");
  }

  void stallDisk(Address node) {
    disks.stall(node);
    awaitDisk(node, "stalled");
  }

  /** Fills the disks of the whole shard until it refuses writes, and frees them. */
  void fillEveryDisk() {
    cluster.nodes().stream().limit(NODES).forEach(disks::fill);
    patiently()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> cluster.call(master(), "SET", "{b}refused", 1))
                    .hasMessageContaining("MISCONF"));
    disks.heal();
  }

  /** Has the blackout happen under {@code flush}, where the usual loads may lose nothing. */
  void underFlush(Runnable blackout) {
    Blackout.setDurability(this, "flush");
    load().awaitWrites();
    blackout.run();
    Blackout.setDurability(this, "log");
  }

  /**
   * Cuts the power under {@code log}. The usual loads excuse no loss, so they are judged before it,
   * and begin again after it.
   */
  void measurePowerCut(Blackout blackout) throws InterruptedException {
    Verdict before = finishLoad();
    System.out.printf("so far, %s%n", before);
    before.assertSafe();
    Receipts.Audit audit = blackout.measurePowerCut();
    System.out.println(audit);
    assertThat(audit.faults()).isEmpty();
    mend();
    cluster.run("verify").success();
    startLoad();
  }

  private void awaitDisk(Address node, String status) {
    patiently()
        .alias(node + " finds its disk " + status)
        .until(() -> cluster.info(node).text("disk_status").equals(status));
  }

  @Override
  void wipe(Address node) {
    disks.wipe(node);
  }

  @Override
  void mend() {
    super.mend();
    if (isLoaded()) {
      load().awaitAgreement();
    }
  }

  @Override
  public void close() {
    try {
      disks.heal(); // A process whose disk is stalled cannot be killed.
      stopAudited();
    } finally {
      super.close();
    }
  }
}
