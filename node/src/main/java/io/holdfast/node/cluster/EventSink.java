package io.holdfast.node.cluster;

/** The way from a worker to the state machine. Events arrive in the order they were raised. */
public interface EventSink {
  /** {@code then} runs on the control thread, once the machine has seen the event. */
  void raise(NodeEvent event, Runnable then);

  default void raise(NodeEvent event) {
    raise(event, () -> {});
  }
}
