package io.holdfast.sentinel.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.holdfast.protocol.cluster.Change;
import io.holdfast.sentinel.raft.Raft;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The two changes that a leader makes to its group. Ratis runs one at a time and refuses more. */
final class Reconfiguration {
  private static final long IN_TOUCH_MILLIS = 1000;

  private Reconfiguration() {}

  /**
   * Makes a voter of a blank sentinel, once it has caught up. A voter last seen at its address has
   * lost its directory, and goes in the same step.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The newcomer asks again until it is in.
  static void admit(Raft raft, Roster roster, Contact newcomer) {
    List<Contact> replaced =
        roster.voters().stream()
            .filter(voter -> voter.address().equals(newcomer.address()))
            .filter(voter -> !voter.id().equals(roster.self().id()))
            .toList();
    change(raft, List.of(newcomer), replaced);
  }

  static CompletableFuture<Outcome> remove(Raft raft, Roster roster, Contact leaver) {
    List<String> staying = new ArrayList<>(raft.voters().ids());
    if (!staying.remove(leaver.id())) {
      return completedFuture(raft.voters().index() < 0 ? Outcome.UNSETTLED : Outcome.DONE);
    }
    if (staying.isEmpty()) {
      return completedFuture(Outcome.failed(leaver.address() + " is the only sentinel"));
    }
    List<String> inTouch = new ArrayList<>(raft.followersHeardWithin(IN_TOUCH_MILLIS));
    inTouch.add(roster.self().id());
    inTouch.retainAll(staying);
    if (inTouch.size() <= staying.size() / 2) {
      return completedFuture(
          Outcome.failed(
              "without " + leaver.address() + " too few sentinels would be running to decide"));
    }
    if (leaver.id().equals(roster.self().id())) {
      // A Ratis leader that removes itself deadlocks if a proposal comes while it shuts down.
      raft.handLeadershipTo(inTouch.getFirst());
      return completedFuture(Outcome.UNSETTLED);
    }
    return change(raft, List.of(), List.of(leaver))
        .thenApply(done -> done ? Outcome.DONE : Outcome.UNSETTLED);
  }

  private static CompletableFuture<Boolean> change(
      Raft raft, List<Contact> added, List<Contact> removed) {
    List<String> before = raft.voters().ids();
    List<String> after = new ArrayList<>(before);
    removed.forEach(contact -> after.remove(contact.id()));
    added.forEach(contact -> after.add(contact.id()));
    return raft.reconfigure(before, after)
        .thenApply(
            done -> {
              if (done) {
                removed.forEach(contact -> raft.propose(announcement("-sentinel", contact)));
                added.forEach(contact -> raft.propose(announcement("+sentinel", contact)));
              }
              return done;
            });
  }

  private static Change announcement(String name, Contact contact) {
    return new Change.Announce(
        name,
        "sentinel "
            + contact.id()
            + " "
            + contact.address().host()
            + " "
            + contact.address().port());
  }
}
