package io.holdfast.sentinel.core;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Message;
import java.util.ArrayList;
import java.util.List;

/** The present moment, and the actions decided in it. All parts of a machine share one. */
final class Turn {
  private final long downAfter;
  private List<SentinelAction> actions = new ArrayList<>();
  private long now;

  Turn(long downAfter, long now) {
    this.downAfter = downAfter;
    this.now = now;
  }

  void begin(long time) {
    now = time;
    actions = new ArrayList<>();
  }

  long now() {
    return now;
  }

  long since(long time) {
    return now - time;
  }

  /** The silence after which a node is down. Other patience is measured in this unit too. */
  long downAfter() {
    return downAfter;
  }

  List<SentinelAction> actions() {
    return actions;
  }

  void act(SentinelAction action) {
    actions.add(action);
  }

  void send(Address to, Message message) {
    act(new SentinelAction.Send(to, message));
  }
}
