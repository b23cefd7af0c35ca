package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Commands that run atomically, as MULTI and EXEC. With several shards their keys must share a
 * slot. One that watches keys holds a connection until it is executed or closed.
 *
 * @param <V> the type of the values
 */
public final class Transaction<V> extends Batch<V> implements AutoCloseable {
  private final @Nullable Pin pin;
  private final int watchedSlot;

  Transaction(HoldfastClient<V> client, List<String> watched) {
    super(client);
    Command watch = Command.read("WATCH").keys(watched);
    watchedSlot = watch.slot();
    pin = watched.isEmpty() ? null : new Pin();
    if (pin != null) {
      try {
        send(watch);
      } catch (RuntimeException e) {
        close();
        throw e;
      }
    }
  }

  /**
   * Runs the commands and completes their futures.
   *
   * @return false, with nothing run and the futures cancelled, if a watched key has changed or a
   *     failover has ended the watch
   * @throws HoldfastException if the transaction failed, or one of its commands did; in the second
   *     case the others still ran
   */
  public boolean execute() {
    List<Call<?>> calls = spend();
    List<Command> body = calls.stream().<Command>map(call -> call.command).toList();
    int slot =
        body.stream().filter(Command::hasKey).findFirst().map(Command::slot).orElse(watchedSlot);
    try {
      Resp reply = send(Command.transaction(body, slot));
      // An empty result is the answer to a resend that found the transaction had not run.
      if (reply.isNil() || reply.asList().size() != calls.size()) {
        return false;
      }
      for (int i = 0; i < calls.size(); i++) {
        calls.get(i).answer(reply.asList().get(i));
      }
      awaitAll(calls);
      return true;
    } catch (RuntimeException e) {
      calls.forEach(call -> call.completeExceptionally(e));
      throw e;
    } finally {
      close();
    }
  }

  private Resp send(Command command) {
    Call<Resp> call = client.newCall(command, reply -> reply);
    call.prefersReplica = false;
    call.pin = pin;
    return client.engine().runBlocking(call);
  }

  /** Ends the watch, and cancels the commands if they have not been executed. */
  @Override
  public void close() {
    discard();
    if (pin != null) {
      client.engine().threads.onIoThread(pin::release);
    }
  }
}
