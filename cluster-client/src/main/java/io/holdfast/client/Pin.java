package io.holdfast.client;

import org.jspecify.annotations.Nullable;

/** Ties a transaction to the connection that ran its WATCH. It lives on the I/O thread. */
final class Pin {
  @Nullable Connection connection;
  @Nullable DedicatedConnections pool;
  boolean released;

  /** Ends the watch, if the transaction has not. */
  void release() {
    released = true;
    if (connection != null) {
      connection.close("the watch has ended");
      connection = null;
    }
  }
}
