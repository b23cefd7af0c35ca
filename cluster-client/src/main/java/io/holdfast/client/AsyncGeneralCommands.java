package io.holdfast.client;

import static io.holdfast.client.Command.write;

import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Publishing, and a way to run any other command.
 *
 * @param <V> the type of the values
 */
public interface AsyncGeneralCommands<V> extends AsyncRunner<V> {
  /** Publishes a message, and returns how many connections of that server it went to. */
  default CompletableFuture<Long> publish(String channel, V message) {
    return run(write("PUBLISH").arg(channel).arg(codec().encode(message)), Resp::asLong);
  }

  /**
   * Runs any command, taking it for a write whose first argument is its key. Each argument is a
   * byte array or is sent as its text. For a read, a blocking command or a key elsewhere, build a
   * {@link Command}.
   *
   * @throws IllegalArgumentException for a command that changes its connection, such as SELECT
   */
  default CompletableFuture<Resp> call(String name, Object... args) {
    return run(write(name).keyThenWords(List.of(args)), reply -> reply);
  }
}
