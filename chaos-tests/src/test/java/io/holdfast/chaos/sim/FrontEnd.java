package io.holdfast.chaos.sim;

import io.holdfast.node.cluster.CommitTracker;
import io.holdfast.node.cluster.Gate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.LongConsumer;

/** A node's clients: holds their commands at the gate and their replies for the commit offset. */
final class FrontEnd {
  private static final long HOLD_LIMIT = Timeline.millis(2000);

  /** {@code commits} is null for a replica's reply. */
  private record Reply(
      Checker.Call call, Data data, long offset, CommitTracker commits, long epoch) {}

  private final SimNode node;
  private final Store store;
  private final LongConsumer append;
  private final Deque<Checker.Call> commands = new ArrayDeque<>();
  private final List<Reply> replies = new ArrayList<>();
  private Gate gate = Gate.SHUT;
  private CommitTracker commits;
  private long epoch;
  private long lastWriteEnd;

  FrontEnd(SimNode node, Store store, LongConsumer append) {
    this.node = node;
    this.store = store;
    this.append = append;
  }

  Gate gate() {
    return gate;
  }

  long epoch() {
    return epoch;
  }

  void setGate(Gate next) {
    gate = next;
    if (!commands.isEmpty() || !replies.isEmpty()) {
      node.data.run(this::serve);
    }
  }

  /** Only this epoch's own writes are tracked, so a read of an inherited one is not held. */
  void lead(long newEpoch, CommitTracker tracker) {
    epoch = newEpoch;
    commits = tracker;
    lastWriteEnd = Long.MIN_VALUE;
  }

  void follow(long newEpoch) {
    epoch = newEpoch;
  }

  void stopLeading() {
    release();
    replies.stream().filter(r -> r.call().write() != 0).forEach(_ -> node.checker.leftUnanswered());
    replies.clear();
    commits = null;
  }

  void closeClients() {
    commands.clear();
  }

  void accept(Checker.Call call) {
    commands.add(call);
    serve();
  }

  void serve() {
    while (!commands.isEmpty() && node.time.now() - commands.peek().madeAt() > HOLD_LIMIT) {
      commands.poll();
    }
    release();
    boolean ran = false;
    while (!commands.isEmpty() && gate.admits(clock())) {
      run(commands.poll());
      ran = true;
    }
    if (ran) {
      node.data.run(this::release); // A later step, so that a freeze can come in between.
    }
  }

  private void run(Checker.Call call) {
    if (gate.mode() == Gate.Mode.REPLICA) {
      if (call.write() == 0) {
        replies.add(new Reply(call, store.data(), 0, null, epoch));
      }
      return;
    }
    if (call.write() != 0) {
      append.accept(call.write());
      lastWriteEnd = store.tail();
    }
    replies.add(new Reply(call, store.data(), lastWriteEnd, commits, epoch));
  }

  private void release() {
    if (gate.leased(clock())) {
      replies.removeIf(this::sent);
    }
  }

  private boolean sent(Reply reply) {
    if (reply.commits() == null) {
      node.checker.replicaReplied(reply.call(), reply.data(), reply.epoch());
      return true;
    }
    Sabotage skipsHold = reply.call().write() != 0 ? Sabotage.WRITE_HOLDING : Sabotage.READ_HOLDING;
    if (reply.commits().committed() < reply.offset() && node.cluster.sabotage != skipsHold) {
      return false;
    }
    node.checker.masterReplied(reply.call(), reply.data(), reply.epoch());
    return true;
  }

  private long clock() {
    Sabotage ignoresLease = commits != null ? Sabotage.MASTER_LEASE : Sabotage.REPLICA_LEASE;
    return node.cluster.sabotage == ignoresLease ? Long.MIN_VALUE : node.clock();
  }
}
