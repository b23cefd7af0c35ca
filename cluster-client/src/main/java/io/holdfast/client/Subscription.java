package io.holdfast.client;

/** A listener's registration, which lasts through reconnects and failovers. */
public interface Subscription extends AutoCloseable {
  /** Stops the listener from being called again. */
  @Override
  void close();
}
