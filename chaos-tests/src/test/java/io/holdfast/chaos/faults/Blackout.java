package io.holdfast.chaos.faults;

import static io.holdfast.chaos.rig.Deployment.SHARD;
import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.load.Receipts;
import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.chaos.rig.Program;
import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Loss;
import io.holdfast.protocol.cluster.Shard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Ends a group of servers at the same moment, and starts them again in a random order. */
final class Blackout {
  /** What a power cut of a whole shard may take under {@code log}. */
  private static final Duration UNFLUSHED = Duration.ofMillis(200);

  private static final int LONGEST_GAP_MILLIS = 500;
  private static final Duration POLL = Duration.ofMillis(10);

  private final Testbed<?> bed;
  private final LocalCluster cluster;
  private final List<Address> servers;
  private final Random random;

  private Blackout(Testbed<?> bed, List<Address> servers, Random random) {
    this.bed = bed;
    this.cluster = (LocalCluster) bed.cluster;
    this.servers = new ArrayList<>(servers);
    this.random = random;
  }

  static Blackout ofEverything(Testbed<?> bed, Random random) {
    return new Blackout(bed, bed.cluster.addresses().toList(), random);
  }

  /** The nodes of the first shard. */
  static Blackout ofShard(Testbed<?> bed, Random random) {
    return new Blackout(bed, bed.cluster.nodes().subList(0, Testbed.NODES), random);
  }

  /** A node, and every other server in its site. */
  static Blackout ofHost(Testbed<?> bed, Address node, Random random) {
    return new Blackout(
        bed,
        bed.cluster.addresses().filter(one -> one.host().equals(node.host())).toList(),
        random);
  }

  Blackout kill() {
    Collections.shuffle(servers, random);
    Program.killAll(servers.stream().map(cluster::server).toList());
    return this;
  }

  Blackout cutPower() {
    kill();
    servers.forEach(bed.disks()::reboot);
    return this;
  }

  Blackout restart() {
    Collections.shuffle(servers, random);
    for (Address server : servers) {
      cluster.server(server).start();
      pause(LONGEST_GAP_MILLIS);
    }
    return this;
  }

  /** Has every node begin a snapshot, and returns while the master is writing its own. */
  Blackout duringSnapshot() {
    Address master = bed.master();
    for (Address node : cluster.nodes()) {
      try (ServerConnection connection = cluster.open(node)) {
        connection.tryCall("BGSAVE"); // One may be under way.
      }
    }
    patiently()
        .alias("the master writes a snapshot")
        .pollInterval(POLL)
        .until(() -> isSaving(master));
    pause(100);
    return this;
  }

  /** Says how many snapshots the servers have left unfinished. */
  Blackout countDrafts() {
    System.out.printf(
        "%d snapshots cut short; ",
        servers.stream().filter(server -> bed.disks().holds(server, "snapshot.tmp")).count());
    return this;
  }

  /** Starts them all at once, and returns while a node of the first shard is loading its files. */
  Blackout duringRecovery() {
    servers.forEach(server -> cluster.server(server).start());
    Address node = cluster.nodes().get(random.nextInt(Testbed.NODES));
    int percent = random.nextInt(80);
    patiently().alias(node + " loads").pollInterval(POLL).until(() -> hasLoaded(node, percent));
    return this;
  }

  /** Cuts the power under writes that measure the loss, and dismisses what was announced. */
  Receipts.Audit measurePowerCut() throws InterruptedException {
    return measure(bed.disks()::reboot);
  }

  Receipts.Audit measure(Consumer<Address> reboot) throws InterruptedException {
    var receipts = new Receipts(cluster);
    try (receipts) {
      receipts.awaitWritesFor(UNFLUSHED.multipliedBy(3).plusMillis(random.nextInt(200)));
      kill();
    }
    servers.forEach(reboot);
    restart();
    cluster.awaitServing();
    Receipts.Audit audit = receipts.audit(UNFLUSHED);
    for (Shard shard : cluster.status().map().shards().values()) {
      if (!shard.losses().isEmpty()) {
        assertThat(shard.losses()).extracting(Loss::kind).containsOnly(Loss.Kind.POSSIBLE);
        assertThat(cluster.run("status", "--wait", "0s").failure()).contains("may be lost");
        cluster.run("dismiss", shard.name()).success();
      }
    }
    return audit;
  }

  /** Sets the level, and waits until every node has it. */
  static void setDurability(Testbed<?> bed, String level) {
    var cluster = (LocalCluster) bed.cluster;
    patiently()
        .until(
            () -> cluster.call(cluster.master(SHARD), "CONFIG", "SET", "durability", level),
            _ -> true);
    for (Address node : cluster.nodes()) {
      patiently().until(() -> cluster.info(node).text("durability").equals(level));
    }
  }

  private void pause(int mostMillis) {
    LockSupport.parkNanos(Duration.ofMillis(random.nextInt(mostMillis)).toNanos());
  }

  private boolean isSaving(Address node) {
    if (bed.disks().holds(node, "snapshot.tmp")) {
      return true;
    }
    cluster.call(node, "BGSAVE"); // The first was over before anybody looked.
    return false;
  }

  private boolean hasLoaded(Address node, int percent) {
    var info = cluster.info(node);
    if (info.number("loading") == 0) {
      System.out.print("the load had ended; ");
      return true;
    }
    return info.number("loading_loaded_perc") >= percent;
  }
}
