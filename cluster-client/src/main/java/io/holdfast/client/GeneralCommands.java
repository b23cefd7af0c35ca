package io.holdfast.client;

import static io.holdfast.client.Command.write;

import io.holdfast.protocol.resp.Resp;
import java.util.List;

/**
 * Scripts, publishing, and a way to run any other command.
 *
 * @param <V> the type of the values
 */
public interface GeneralCommands<V> extends Runner<V> {
  /** Runs a script. Each argument is a byte array or is sent as its text. */
  default Resp eval(Script script, List<String> keys, Object... args) {
    return run(
        Command.script(script).arg(keys.size()).keys(keys).words(List.of(args)), reply -> reply);
  }

  /** Publishes a message, and returns how many connections of that server it went to. */
  default long publish(String channel, V message) {
    return run(write("PUBLISH").arg(channel).arg(codec().encode(message)), Resp::asLong);
  }

  /**
   * Runs any command, taking it for a write whose first argument is its key. Each argument is a
   * byte array or is sent as its text. For a read, a blocking command or a key elsewhere, build a
   * {@link Command}.
   *
   * @throws IllegalArgumentException for a command that changes its connection, such as SELECT
   */
  default Resp call(String name, Object... args) {
    return run(write(name).keyThenWords(List.of(args)), reply -> reply);
  }
}
