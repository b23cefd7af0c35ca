package io.holdfast.sentinel.core;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Message;
import java.util.List;

/** What the shell tells a {@link SentinelMachine}. */
public sealed interface SentinelEvent {
  /** Due every {@link SentinelMachine#TICK}. */
  record Tick() implements SentinelEvent {}

  /** A message came on any authenticated link. */
  record Received(Message.ToSentinel message) implements SentinelEvent {}

  /** A link dialled for a {@link SentinelAction.Send} has closed. The machine dials again. */
  record Disconnected(Address address) implements SentinelEvent {}

  /** Dialling for a {@link SentinelAction.Send} was refused: nothing listens. Not a timeout. */
  record Refused(Address address) implements SentinelEvent {}

  /** The replicated state has moved on. States may be skipped, but never reordered. */
  record Applied(ClusterState state) implements SentinelEvent {}

  /** The group's voters, by announced address: at the start, and whenever they change. */
  record Group(List<Address> voters) implements SentinelEvent {}

  /** This sentinel has become the Raft leader and can take proposals, or is no longer leader. */
  record Leadership(boolean leader) implements SentinelEvent {}

  /** An operator's request. Exactly one {@link SentinelAction.Answer} follows, within seconds. */
  record Requested(long id, Request request) implements SentinelEvent {}
}
