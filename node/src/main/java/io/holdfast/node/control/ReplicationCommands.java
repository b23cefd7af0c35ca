package io.holdfast.node.control;

import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.UNRESTRICTED;

import io.holdfast.node.cluster.NodeView;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.replication.LogSenders;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.session.Session;
import io.holdfast.protocol.Json;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What clients ask about the cluster: ROLE, WAIT, and where its other members are. */
public final class ReplicationCommands {
  /** The version of docs/client-protocol.md. */
  private static final int CLIENT_PROTOCOL = 1;

  private record AwaitingAcks(long offset, Session.Link link, Set<Session.Link> waiters)
      implements Session.Wait {
    @Override
    public void end() {
      waiters.remove(link);
    }
  }

  private final ReplicationStatus replication;
  private final @Nullable ClusterAgent agent;
  private final @Nullable LogSenders senders;

  /** {@code agent} is null on a node that stands alone. */
  public ReplicationCommands(ReplicationStatus replication, @Nullable ClusterAgent agent) {
    this.replication = replication;
    this.agent = agent;
    this.senders = agent == null ? null : agent.senders();
  }

  public Family family() {
    return new Family(
        "server",
        new Row("role", 1, Keys.NONE, this::role, NOSCRIPT, FAST)
            .categories("admin fast dangerous"),
        new Row("wait", 3, Keys.NONE, this::await).categories("slow connection"),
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

  /** A write's own reply has waited for the in-sync replicas. This can wait for standbys too. */
  private void await(Call call) {
    if (call.engine().admission().servingState().mode() == ServingState.Mode.REPLICA) {
      throw CommandException.error("WAIT cannot be used with replica instances.");
    }
    long wanted = call.args().integer(1);
    if (!call.args().isInteger(2)) {
      throw CommandException.error("timeout is not an integer or out of range");
    }
    long timeout = call.args().integer(2);
    if (timeout < 0) {
      throw CommandException.error("timeout is negative");
    } else if (timeout > Long.MAX_VALUE - call.now()) {
      throw CommandException.error("timeout is out of range");
    }
    if (senders == null) {
      answerOrSleep(call, 0, wanted, () -> {}, timeout);
      return;
    }
    AwaitingAcks wait =
        call.waitingFor() instanceof AwaitingAcks earlier
            ? earlier
            : new AwaitingAcks(senders.log().tail(), call.session().link, senders.waiters());
    wait.waiters().add(wait.link()); // Before counting, or an acknowledgement could slip between.
    answerOrSleep(call, senders.countAt(wait.offset()), wanted, wait, timeout);
  }

  private static void answerOrSleep(Call call, int count, long wanted, Session.Wait wait, long ms) {
    if (count >= wanted || call.isNested() || call.timedOut()) {
      wait.end();
      call.reply().integer(count);
    } else {
      call.sleep(wait, ms);
    }
  }
}
