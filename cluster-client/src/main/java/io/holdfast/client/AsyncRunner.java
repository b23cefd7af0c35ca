package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the asynchronous commands are built on.
 *
 * @param <V> the type of the values
 */
public interface AsyncRunner<V> {
  /** Returns the codec of the values. */
  Codec<V> codec();

  /**
   * Runs a command, and completes with what {@code reader} makes of its reply. An error reply
   * becomes a {@link ServerException}.
   */
  <T extends @Nullable Object> CompletableFuture<T> run(Command command, Function<Resp, T> reader);
}
