package io.holdfast.benchmarks.peers;

import static io.holdfast.benchmarks.peers.Server.words;

import io.holdfast.protocol.cluster.Durability;
import java.io.IOException;
import java.util.List;

/** One product's master, to which replicas can be added. */
public final class ReplicaSet {
  private final Rig rig;
  private final Product product;
  private final List<String> flags;
  private final Server master;
  private int replicas;

  /** With no log on disk, and the master on its own core. */
  public ReplicaSet(Rig rig, Product product) throws IOException, InterruptedException {
    this(rig, product, Durability.MEMORY, Cores.SERVER);
  }

  public ReplicaSet(Rig rig, Product product, Durability level, Cores cores)
      throws IOException, InterruptedException {
    this.rig = rig;
    this.product = product;
    List<String> own =
        product == Product.HOLDFAST
            ? words("--sentinels", rig.startSentinel(), "--shard", "main")
            // Or a replica that lags under full load is cut off, and starts again.
            : words("--client-output-buffer-limit", "replica 0 0 0");
    flags = words(own, product.at(level));
    master = start(cores);
    master.awaitServing();
  }

  public Server master() {
    return master;
  }

  /** Starts an empty server. Pass it to {@link #sync} at once, since Holdfast's does not wait. */
  public Server start(Cores cores) throws IOException, InterruptedException {
    return rig.start(
        product.title(), cores, (dir, port) -> words(product.server(Rig.AMPLE, dir, port), flags));
  }

  /** Returns once both ends say that the server is a replica with all the data. */
  public void sync(Server replica) throws InterruptedException {
    if (product != Product.HOLDFAST) {
      replica.connection().call("REPLICAOF", Server.HOST, master.address().port());
    }
    replica.await("sync", server -> server.info().text("master_link_status").equals("up"));
    int wanted = ++replicas;
    master.await("see its replica", server -> online(server) == wanted);
  }

  /** Waits until a master's replicas have every write, and fails if it has fewer than this. */
  public static void awaitReplicas(Server master, int count) throws IOException {
    master.connection().call("SET", "last", 1);
    if (master.connection().call("WAIT", count, 10_000).asLong() != count) {
      throw new IOException(master.name() + " has lost a replica");
    }
  }

  /** Crashes the only replica, and returns once the master goes on without it. */
  public void drop(Server replica) throws IOException, InterruptedException {
    replica.close();
    replicas--;
    master.await("drop its replica", server -> online(server) == 0);
    master.awaitServing();
  }

  /** Crashes the master, and returns once its replica serves, on the core that was the master's. */
  public void promote(Server replica) throws IOException, InterruptedException {
    Cores.SERVER.take(replica.process());
    master.crash();
    if (product != Product.HOLDFAST) {
      replica.connection().call("REPLICAOF", "NO", "ONE");
    }
    replica.awaitServing();
  }

  private static long online(Server server) {
    String info = server.connection().call("INFO", "replication").asText();
    return info.lines().filter(line -> line.contains("state=online")).count();
  }
}
