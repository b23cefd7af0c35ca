package io.holdfast.sentinel.group;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Gets a request to remove a voter to the leader, through elections and other changes. */
final class Removals {
  private static final String PURPOSE = "remove sentinel";
  private static final int ATTEMPTS = 25;
  private static final int PAUSE_MILLIS = 200;

  private final EventLoop loop;
  private final LinkDialer dialer;
  private final Supplier<Roster> rosters;

  Removals(EventLoop loop, LinkDialer dialer, Supplier<Roster> rosters) {
    this.loop = loop;
    this.dialer = dialer;
    this.rosters = rosters;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The caller handles silence.
  void acceptFrom(LinkAcceptor acceptor) {
    acceptor.serve(
        PURPOSE,
        loop,
        request -> asLeader(request.opening(Contact.class)).thenAccept(request::reply));
  }

  CompletableFuture<Outcome> request(Contact voter) {
    return request(voter, ATTEMPTS);
  }

  private CompletableFuture<Outcome> request(Contact voter, int attempts) {
    return completedFuture(voter)
        .thenComposeAsync(this::askLeader, delayedExecutor(PAUSE_MILLIS, MILLISECONDS, loop))
        .exceptionally(_ -> Outcome.UNSETTLED)
        .thenCompose(
            outcome ->
                outcome.equals(Outcome.UNSETTLED) && attempts > 1
                    ? request(voter, attempts - 1)
                    : completedFuture(outcome));
  }

  private CompletableFuture<Outcome> askLeader(Contact voter) {
    Roster roster = rosters.get();
    return roster.voters().stream()
        .filter(other -> other.id().equals(roster.leader()) && !other.equals(roster.self()))
        .findFirst()
        .map(leader -> dialer.call(loop, leader.address(), PURPOSE, voter, Outcome.class))
        .orElseGet(() -> asLeader(voter));
  }

  private CompletableFuture<Outcome> asLeader(Contact voter) {
    Roster roster = rosters.get();
    return roster.raft() != null && roster.raft().leads()
        ? Reconfiguration.remove(roster.raft(), roster, voter)
        : completedFuture(Outcome.UNSETTLED);
  }
}
