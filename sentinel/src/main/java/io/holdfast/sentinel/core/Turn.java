package io.holdfast.sentinel.core;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.MachineTurn;
import io.holdfast.protocol.cluster.Message;

/** The turn of a sentinel's machine. */
final class Turn extends MachineTurn<SentinelAction> {
  private final long downAfter;

  Turn(long downAfter, long now) {
    super(now);
    this.downAfter = downAfter;
  }

  /** The silence after which a node is down. Other patience is measured in this unit too. */
  long downAfter() {
    return downAfter;
  }

  void send(Address to, Message message) {
    act(new SentinelAction.Send(to, message));
  }
}
