// Generated from AsyncGeneralCommands.java by BlockingFormsTest. Do not edit.
package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;

/**
 * Publishing, and a way to run any other command.
 *
 * @param <V> the type of the values
 */
public interface GeneralCommands<V> extends Runner<V> {
  /** Publishes a message, and returns how many connections of that server it went to. */
  default long publish(String channel, V message) {
    return new Immediate<>(this).publish(channel, message).join();
  }

  /**
   * Runs any command, taking it for a write whose first argument is its key. Each argument is a
   * byte array or is sent as its text. For a read, a blocking command or a key elsewhere, build a
   * {@link Command}.
   *
   * @throws IllegalArgumentException for a command that changes its connection, such as SELECT
   */
  default Resp call(String name, Object... args) {
    return new Immediate<>(this).call(name, args).join();
  }
}
