package io.holdfast.chaos.sim;

import io.holdfast.node.cluster.CommitPoint;
import io.holdfast.node.cluster.Recall;
import io.holdfast.node.cluster.ServingState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A node's clients: holds their commands at the gate and their replies for the commit offset. */
final class FrontEnd {
  private static final long HOLD_LIMIT = Timeline.millis(2000);

  /** {@code fill} is null unless the reply goes into a near cache. */
  record Command(int slot, Checker judge, Checker.Call call, NearClient.Fill fill) {}

  /** {@code commits} is null for a replica's reply. */
  private record Reply(
      Command command, Data data, long offset, CommitPoint commits, long epoch, Recall recall) {
    Checker.Call call() {
      return command.call();
    }
  }

  private final SimNode node;
  private final Store store;

  private final Deque<Command> commands = new ArrayDeque<>();
  private final List<Command> paused = new ArrayList<>();
  private final List<Reply> replies = new ArrayList<>();
  private ServingState servingState = ServingState.SHUT;
  private CommitPoint commits;
  private long epoch;
  private long lastWriteEnd;

  FrontEnd(SimNode node, Store store) {
    this.node = node;
    this.store = store;
  }

  ServingState servingState() {
    return servingState;
  }

  long epoch() {
    return epoch;
  }

  void setServingState(ServingState next) {
    servingState = next;
    if (!commands.isEmpty() || !replies.isEmpty()) {
      node.data.run(this::serve);
    }
  }

  /** Only this epoch's own writes are tracked, so a read of an inherited one is not held. */
  void lead(long newEpoch, CommitPoint tracker) {
    epoch = newEpoch;
    commits = tracker;
    lastWriteEnd = Long.MIN_VALUE;
  }

  void follow(long newEpoch) {
    epoch = newEpoch;
  }

  void stopLeading() {
    release();
    replies.stream()
        .filter(r -> r.call().write() != 0)
        .forEach(r -> r.command().judge().leftUnanswered());
    replies.clear();
    commits = null;
  }

  void closeClients() {
    node.nearCaches.closeAll();
    commands.clear();
    paused.clear();
  }

  void accept(Command command) {
    commands.add(command);
    serve();
  }

  void serve() {
    if (!paused.isEmpty() && !store.contents().pauses(paused.getFirst().slot())) {
      commands.addAll(paused);
      paused.clear();
    }
    while (!commands.isEmpty() && node.time.now() - commands.peek().call().madeAt() > HOLD_LIMIT) {
      commands.poll();
    }
    release();
    boolean ran = false;
    while (!commands.isEmpty() && servingState.admits(clock())) {
      run(commands.poll());
      ran = true;
    }
    if (ran) {
      node.data.run(this::release); // A later step, so that a freeze can come in between.
    }
  }

  /** A command for another shard's slot is dropped: that shard has clients of its own. */
  private void run(Command command) {
    Checker.Call call = command.call();
    int slot = command.slot();
    if (store.contents().pauses(slot)
        && (call.write() != 0 || node.cluster.sabotage != Sabotage.PAUSED_READS)) {
      paused.add(command);
      return;
    }
    if (!store.contents().owns(slot)) {
      return;
    }
    if (servingState.mode() == ServingState.Mode.REPLICA) {
      if (call.write() == 0) {
        replies.add(new Reply(command, store.contents().of(slot), 0, null, epoch, null));
      }
      return;
    }
    if (call.write() != 0 && servingState.writeBan() != null) {
      return;
    }
    if (call.write() != 0) {
      node.links.append(contents -> contents.write(slot, call.write()));
      node.moves.wrote(slot, call.write());
      lastWriteEnd = store.tail();
    }
    Recall recall = node.nearCaches.ran(command);
    replies.add(
        new Reply(command, store.contents().of(slot), lastWriteEnd, commits, epoch, recall));
  }

  private void release() {
    if (servingState.leased(clock())) {
      replies.removeIf(this::sent);
    }
  }

  private boolean sent(Reply reply) {
    if (reply.commits() == null) {
      reply.command().judge().replicaReplied(reply.call(), reply.data(), reply.epoch());
      return true;
    }
    Sabotage skipsHold = reply.call().write() != 0 ? Sabotage.WRITE_HOLDING : Sabotage.READ_HOLDING;
    long committed = Math.min(reply.commits().committed(), node.storage.stored());
    if (committed < reply.offset() && node.cluster.sabotage != skipsHold) {
      return false;
    }
    if (reply.recall() != null && !reply.recall().isOver(node.clock())) {
      return false;
    }
    if (reply.command().fill() != null) {
      reply.command().fill().answered(reply.data(), reply.epoch());
    }
    reply.command().judge().masterReplied(reply.call(), reply.data(), reply.epoch());
    return true;
  }

  private long clock() {
    Sabotage ignoresLease = commits != null ? Sabotage.MASTER_LEASE : Sabotage.REPLICA_LEASE;
    return node.cluster.sabotage == ignoresLease ? Long.MIN_VALUE : node.clock();
  }
}
