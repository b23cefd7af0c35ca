package io.holdfast.node.forward;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.Executor.Outcome;
import io.holdfast.node.session.Session;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import org.jspecify.annotations.Nullable;

/** Redis Cluster's way: the client goes to the keys. A move is atomic, so there is never an ASK. */
final class Redirection {
  private Redirection() {}

  /** Returns null if the command is to run, or be queued, here. */
  static @Nullable Outcome check(
      Routes routes, Session session, Command command, Args args, Reply reply, Executor executor) {
    Session.Transaction queue = command.is(Flag.RUNS_QUEUE) ? session.transaction : null;
    if (queue != null && queue.hasFailed()) {
      return null;
    }
    int slot = queue == null ? KeySlot.of(command, args) : queue.slot();
    if (slot == KeySlot.NONE || command.is(Flag.UNSUBSCRIBES)) {
      return null;
    } else if (slot == KeySlot.MIXED) {
      return executor.refusals().refuse(session, command, reply, KeySlot.CROSS_SLOT);
    }
    Shard owner = routes.ownerOf(slot);
    if (routes.isHome(owner) && (routes.leads() || suitsReplica(session, command))) {
      return null;
    }
    NodeInfo master = owner.masterNode();
    if (owner.failingOver() || owner.down().contains(owner.master())) {
      // A client that is sent to a dead master spends its few retries there.
      return executor
          .refusals()
          .hold(session, command, reply, "shard '" + owner.name() + "' has no master");
    } else if (master.clusterPort() == 0) {
      String why = "CLUSTERDOWN the master of shard '" + owner.name() + "' has no cluster port";
      return executor.refusals().refuse(session, command, reply, why);
    }
    executor.refusals().passOn(session);
    String moved = "MOVED " + slot + " " + master.address().host() + ":" + master.clusterPort();
    return executor.refusals().refuse(session, command, reply, moved);
  }

  /** A write in a transaction was redirected when it was queued, so EXEC needs no second look. */
  private static boolean suitsReplica(Session session, Command command) {
    boolean writes = command.is(Flag.WRITE) || command.is(Flag.MAY_REPLICATE);
    return command.is(Flag.WHILE_SUBSCRIBED)
        || (session.options.readsFromReplica && (!writes || command.is(Flag.RUNS_QUEUE)));
  }
}
