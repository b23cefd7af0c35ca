package io.holdfast.protocol.cluster;

import java.util.ArrayList;
import java.util.List;

/**
 * The present moment of a state machine, and the actions decided in it. All parts of a machine
 * share one, so none reads a clock or does I/O.
 *
 * @param <A> what the machine can ask of its shell
 */
public abstract class MachineTurn<A> {
  private List<A> actions = new ArrayList<>();
  private long now;

  protected MachineTurn(long now) {
    this.now = now;
  }

  public final void begin(long time) {
    now = time;
    actions = new ArrayList<>();
  }

  public final long now() {
    return now;
  }

  public final long since(long time) {
    return now - time;
  }

  public final List<A> actions() {
    return actions;
  }

  public final void act(A action) {
    actions.add(action);
  }
}
