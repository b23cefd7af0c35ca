package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Commands gathered to be sent together. Their futures complete when the batch is executed, which
 * can be done once. It belongs to one thread.
 *
 * @param <V> the type of the values
 */
public abstract sealed class Batch<V> implements AsyncCommands<V> permits Pipeline, Transaction {
  final HoldfastClient<V> client;
  private final List<Call<?>> calls = new ArrayList<>();
  private boolean spent;

  Batch(HoldfastClient<V> client) {
    this.client = client;
  }

  @Override
  public Codec<V> codec() {
    return client.codec();
  }

  @Override
  public <T extends @Nullable Object> CompletableFuture<T> run(
      Command command, Function<Resp, T> reader) {
    checkUnspent();
    SharedState.protect(command);
    Call<T> call = client.newCall(command, reader);
    calls.add(call);
    return call;
  }

  /** Returns the calls, after which no more can be added. */
  List<Call<?>> spend() {
    client.engine().threads.checkMayBlock();
    checkUnspent();
    spent = true;
    return calls;
  }

  /** Cancels the future of every command that has no result. */
  void discard() {
    spent = true;
    calls.forEach(call -> call.cancel(false));
  }

  /** Waits for every call, then throws the first failure among them. */
  static void awaitAll(List<Call<?>> calls) {
    RuntimeException first = null;
    // From the last, which as a rule ends last, so that the caller is woken once.
    for (int i = calls.size() - 1; i >= 0; i--) {
      Call<?> call = calls.get(i);
      try {
        if (!call.isCancelled()) {
          call.await();
        }
      } catch (RuntimeException e) {
        first = e;
      }
    }
    if (first != null) {
      throw first;
    }
  }

  private void checkUnspent() {
    if (spent) {
      throw new IllegalStateException("this batch has been executed or closed");
    }
  }
}
