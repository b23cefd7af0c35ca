package io.holdfast.chaos.sim;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.sentinel.core.MachineConfig;
import io.holdfast.sentinel.core.Request;
import io.holdfast.sentinel.core.SentinelAction;
import io.holdfast.sentinel.core.SentinelEvent;
import io.holdfast.sentinel.core.SentinelMachine;
import io.holdfast.sentinel.core.SentinelView;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The product's {@link SentinelMachine} in a simulated shell. */
final class SimSentinel extends Host {
  /** An operator's request, and in time its answer. */
  static final class Ticket {
    boolean answered;
    String error;
  }

  private final Map<Long, Ticket> tickets = new HashMap<>();
  private long nextTicket;
  private SentinelMachine machine;

  /** How many of the group's states it has been sent. */
  int applied;

  /** Whether it has been told that it leads. */
  boolean leads;

  SimSentinel(Cluster cluster, String name) {
    super(cluster, name);
  }

  SentinelView view() {
    return machine.view(clock());
  }

  Ticket ask(Request request) {
    time.note(this, "is asked " + request);
    Ticket ticket = new Ticket();
    tickets.put(++nextTicket, ticket);
    raise(new SentinelEvent.Requested(nextTicket, request));
    return ticket;
  }

  boolean owesAnswers() {
    return !tickets.isEmpty();
  }

  void raise(SentinelEvent event) {
    control.run(() -> handle(event));
  }

  void linkClosedBy(Host node) {
    if (cluster.network.open(node, this)) {
      time.after(
          cluster.network.delay(node, this),
          () -> raise(new SentinelEvent.Disconnected(node.address)));
    }
  }

  @Override
  void boot() {
    String newClusterId = "cluster-" + time.below(1_000_000);
    machine =
        new SentinelMachine(
            new MachineConfig(address, Duration.ofSeconds(1), newClusterId), clock());
    applied = time.below(applied + 1); // It replays its log from an older snapshot.
    leads = false;
    raise(new SentinelEvent.Group(cluster.sentinelAddresses()));
    raise(new SentinelEvent.Applied(cluster.consensus.stateAt(applied)));
  }

  @Override
  void died() {
    tickets.clear();
  }

  @Override
  void tick() {
    handle(new SentinelEvent.Tick());
  }

  @Override
  void receive(Message message) {
    handle(new SentinelEvent.Received((Message.ToSentinel) message));
  }

  @Override
  void refused(Address by) {
    handle(new SentinelEvent.Refused(by));
  }

  private void handle(SentinelEvent event) {
    for (SentinelAction action : machine.handle(event, clock())) {
      switch (action) {
        case SentinelAction.Send(Address to, Message message) ->
            cluster.network.send(this, to, message);
        case SentinelAction.Propose(Change change) -> cluster.consensus.submit(this, change);
        case SentinelAction.Warn(String text) -> time.note(this, text);
        case SentinelAction.LogError(String text) -> time.note(this, text);
        case SentinelAction.Answer(long id, String error) -> {
          time.note(this, "answers " + (error == null ? "OK" : error));
          Ticket ticket = tickets.remove(id);
          ticket.answered = true;
          ticket.error = error;
        }
      }
    }
  }
}
