package io.holdfast.node.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.MachineTurn;
import io.holdfast.protocol.cluster.Message;
import org.slf4j.event.Level;

/** The turn of a node's machine. */
final class Turn extends MachineTurn<NodeAction> {
  static final long TICK = MILLISECONDS.toNanos(50);

  private long wakeAt;

  Turn(long now) {
    super(now);
    wakeAt = now;
  }

  void send(Address to, Message message) {
    act(new NodeAction.Send(to, message));
  }

  void log(String text) {
    act(new NodeAction.Log(Level.INFO, text));
  }

  void warn(String text) {
    act(new NodeAction.Log(Level.WARN, text));
  }

  void error(String text) {
    act(new NodeAction.Log(Level.ERROR, text));
  }

  /** Asks for a tick at {@code time}, unless one comes sooner anyway. */
  void wakeAt(long time) {
    if (time > now() && time - now() < TICK && (wakeAt <= now() || time < wakeAt)) {
      wakeAt = time;
      act(new NodeAction.WakeAt(time));
    }
  }

  /** Looks again for something that raises no event, less often the longer it has taken. */
  void poll(long waitingSince) {
    wakeAt(now() + Math.max(MILLISECONDS.toNanos(1), since(waitingSince) / 16));
  }
}
