package io.holdfast.sentinel.core;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.CopyStatus;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.NodeStatus;
import io.holdfast.protocol.cluster.Position;
import io.holdfast.protocol.cluster.Shard;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Fails over an imaginary shard, in memory, when the process starts. The first run of that code
 * loads classes and builds JSON codecs, and a real failover has no time for it.
 */
public final class WarmUp {
  private static final String NAME = "rehearsal";
  private static final Address SENTINEL = new Address(NAME, 1);
  private static final NodeInfo MASTER = node("master", 2);
  private static final NodeInfo REPLICA = node("replica", 3);
  private static final int TICKS = 10;

  private final SentinelMachine machine =
      new SentinelMachine(new MachineConfig(SENTINEL, Duration.ofSeconds(1), NAME), 0);
  private final Queue<SentinelEvent> events = new ArrayDeque<>();
  private ClusterState state = ClusterState.EMPTY;
  private long now;
  private long reports;

  private WarmUp() {}

  /** Returns the shard as the failover leaves it. */
  public static Shard run() {
    return new WarmUp().failOver();
  }

  private Shard failOver() {
    events.add(new SentinelEvent.Group(List.of(SENTINEL)));
    events.add(new SentinelEvent.Leadership(true));
    commit(new Change.Found(NAME, FormatLevel.HIGHEST));
    commit(new Change.Register(NAME, MASTER, List.of(), false, FormatLevel.HIGHEST));
    commit(new Change.Register(NAME, REPLICA, List.of(), false, FormatLevel.HIGHEST));
    commit(new Change.SetInSync(NAME, 1, 1, List.of(MASTER.member(), REPLICA.member())));
    for (int tick = 0; tick < TICKS; tick++) {
      now += SentinelMachine.TICK.toNanos();
      events.add(new SentinelEvent.Tick());
      while (!events.isEmpty()) {
        machine.handle(events.remove(), now).forEach(this::perform);
      }
    }
    state.events().forEach(Json::bytes);
    return shard();
  }

  private void perform(SentinelAction action) {
    if (action instanceof SentinelAction.Propose(Change change)) {
      commit(change);
    } else if (action instanceof SentinelAction.Send(Address to, Message message)) {
      if (to.equals(MASTER.address())) {
        events.add(new SentinelEvent.Refused(to));
      } else {
        report(overTheWire(message) instanceof Message.Probe probe ? probe.sentAt() : null);
      }
    }
  }

  private void commit(Change change) {
    Message.Forward forward =
        (Message.Forward) overTheWire(new Message.Forward(SENTINEL, change, state.map().version()));
    state = state.apply(forward.change(), 0);
    events.add(new SentinelEvent.Applied(state));
  }

  private void report(@Nullable Long probeSentAt) {
    long fencedEpoch = shard().failingOver() ? shard().epoch() : 0;
    NodeStatus status =
        new NodeStatus(
            List.of(), fencedEpoch, true, false, false, null, 0, null, null, CopyStatus.SOUND);
    Message.Report report =
        new Message.Report(
            NAME,
            NAME,
            REPLICA,
            ++reports,
            probeSentAt,
            state.map().version(),
            state.map().version(),
            new Position(1, 1),
            0L,
            status,
            FormatLevel.HIGHEST);
    events.add(new SentinelEvent.Received((Message.Report) overTheWire(report)));
  }

  private Shard shard() {
    return state.map().shard(NAME).orElseThrow();
  }

  private static Message overTheWire(Message message) {
    return Json.read(Json.bytes(message), Message.class);
  }

  private static NodeInfo node(String id, int port) {
    return new NodeInfo(new Member(id, 1), SENTINEL.withPort(port), 0, 0, 0, false);
  }
}
