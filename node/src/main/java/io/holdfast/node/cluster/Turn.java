package io.holdfast.node.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Message;
import java.util.ArrayList;
import java.util.List;

/** The present moment, and the actions decided in it. All parts of a machine share one. */
final class Turn {
  static final long TICK = MILLISECONDS.toNanos(50);

  private List<NodeAction> actions = new ArrayList<>();
  private long now;
  private long wakeAt;

  Turn(long now) {
    this.now = now;
    wakeAt = now;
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

  List<NodeAction> actions() {
    return actions;
  }

  void act(NodeAction action) {
    actions.add(action);
  }

  void send(Address to, Message message) {
    act(new NodeAction.Send(to, message));
  }

  void log(String text) {
    act(new NodeAction.Log(false, text));
  }

  void warn(String text) {
    act(new NodeAction.Log(true, text));
  }

  /** Asks for a tick at {@code time}, unless one comes sooner anyway. */
  void wakeAt(long time) {
    if (time > now && time - now < TICK && (wakeAt <= now || time < wakeAt)) {
      wakeAt = time;
      act(new NodeAction.WakeAt(time));
    }
  }

  /** Looks again for something that raises no event, less often the longer it has taken. */
  void poll(long waitingSince) {
    wakeAt(now + Math.max(MILLISECONDS.toNanos(1), since(waitingSince) / 4));
  }
}
