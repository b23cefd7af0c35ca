package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the blocking commands are built on.
 *
 * @param <V> the type of the values
 */
public interface Runner<V> {
  /** Returns the codec of the values. */
  Codec<V> codec();

  /**
   * Runs a command, and returns what {@code reader} makes of its reply. An error reply becomes a
   * {@link ServerException}.
   */
  <T extends @Nullable Object> T run(Command command, Function<Resp, T> reader);
}
