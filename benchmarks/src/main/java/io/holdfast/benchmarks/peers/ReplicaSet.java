package io.holdfast.benchmarks.peers;

import static io.holdfast.benchmarks.peers.Server.words;

import java.io.IOException;
import java.util.List;

/** One product's master, to which replicas can be added, at that product's usual durability. */
public final class ReplicaSet {
  private final Rig rig;
  private final Product product;
  private final List<String> flags;
  private final Server master;

  public ReplicaSet(Rig rig, Product product) throws IOException, InterruptedException {
    this.rig = rig;
    this.product = product;
    flags =
        product == Product.HOLDFAST
            ? words("--sentinels", rig.startSentinel(), "--shard", "main")
            // Or a replica that lags under full load is cut off, and starts again.
            : words("--client-output-buffer-limit", "replica 0 0 0");
    master = start(Cores.SERVER);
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
    master.await("see its replica", server -> replication(server).contains("state=online"));
  }

  /** Waits until a master's replica has every write, and fails if it no longer has a replica. */
  public static void awaitReplica(Server master) throws IOException {
    master.connection().call("SET", "last", 1);
    if (master.connection().call("WAIT", 1, 10_000).asLong() != 1) {
      throw new IOException(master.name() + " has lost its replica");
    }
  }

  /** Crashes the only replica, and returns once the master goes on without it. */
  public void drop(Server replica) throws IOException, InterruptedException {
    replica.close();
    master.await("drop its replica", server -> !replication(server).contains("state=online"));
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

  private static String replication(Server server) {
    return server.connection().call("INFO", "replication").asText();
  }
}
