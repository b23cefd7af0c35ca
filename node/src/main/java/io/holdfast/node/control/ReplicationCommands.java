package io.holdfast.node.control;

import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.UNRESTRICTED;

import io.holdfast.node.cluster.NodeView;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.disk.Storage;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.Entrance;
import io.holdfast.protocol.Json;
import org.jspecify.annotations.Nullable;

/** What clients ask about the cluster: ROLE, WAIT, and where its other members are. */
public final class ReplicationCommands {
  /** The version of docs/client-protocol.md. */
  private static final int CLIENT_PROTOCOL = 1;

  private final ReplicationStatus replication;
  private final @Nullable ClusterAgent agent;
  private final WaitCommands waits;

  /** {@code agent} is null on a node that stands alone, and on a proxy so is {@code storage}. */
  public ReplicationCommands(
      ReplicationStatus replication, @Nullable ClusterAgent agent, @Nullable Storage storage) {
    this.waits = new WaitCommands(agent == null ? null : agent.senders(), storage);
    this.replication = replication;
    this.agent = agent;
  }

  public Family family() {
    return new Family(
        "server",
        new Row("role", 1, Keys.NONE, this::role, NOSCRIPT, FAST)
            .categories("admin fast dangerous"),
        new Row("wait", 3, Keys.NONE, waits::awaitReplicas).categories("slow connection"),
        new Row("waitaof", 4, Keys.NONE, waits::awaitFlushes).categories("slow connection"),
        // These tell no more than a sentinel tells any user, and the Java client needs them.
        new Row("hf.hello", 1, Keys.NONE, ReplicationCommands::greet, NOSCRIPT, FAST, UNRESTRICTED),
        new Row("hf.cluster", 1, Keys.NONE, this::cluster, NOSCRIPT, UNRESTRICTED));
  }

  private static void greet(Call call) {
    call.session().options.knowsShards = true;
    call.reply().integer(CLIENT_PROTOCOL);
  }

  private void cluster(Call call) {
    if (agent == null) {
      call.reply().nil();
      return;
    }
    NodeView view = agent.view();
    call.reply().array(1L + view.sentinels().size());
    call.reply().bulk(Json.bytes(view.map().withoutUsers()));
    view.sentinels().forEach(address -> call.reply().bulk(address.toString()));
  }

  private void role(Call call) {
    Reply reply = call.reply();
    ReplicationStatus.Now now = replication.now();
    boolean clusterPort = call.session().entrance == Entrance.CLUSTER;
    if (now.isMaster()) {
      reply.array(3);
      reply.bulk("master");
      reply.integer(now.offset());
      reply.array(now.replicas().size());
      for (NodeView.Replica replica : now.replicas()) {
        reply.array(3);
        reply.bulk(replica.node().address().host());
        reply.bulkLong(ReplicationStatus.portOf(replica.node(), clusterPort));
        reply.bulkLong(Math.max(0, replica.offset()));
      }
    } else {
      reply.array(5);
      reply.bulk("slave");
      reply.bulk(now.masterHost());
      reply.integer(now.masterPort(clusterPort));
      reply.bulk(now.online() ? "connected" : now.syncing() ? "sync" : "connect");
      reply.integer(now.offset());
    }
  }
}
