package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs each asynchronous command on the caller's thread, which makes it the blocking one. */
record Immediate<V>(Runner<V> runner) implements AsyncCommands<V> {
  @Override
  public Codec<V> codec() {
    return runner.codec();
  }

  @Override
  public <T extends @Nullable Object> CompletableFuture<T> run(
      Command command, Function<Resp, T> reader) {
    return CompletableFuture.completedFuture(runner.run(command, reader));
  }
}
