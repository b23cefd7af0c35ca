package io.holdfast.client;

import java.util.List;

/**
 * Commands sent together, each to its own shard, with no promise of atomicity. Unlike plain
 * asynchronous calls, any number may be outstanding.
 *
 * @param <V> the type of the values
 */
public final class Pipeline<V> extends Batch<V> {
  Pipeline(HoldfastClient<V> client) {
    super(client);
  }

  /**
   * Sends the commands and waits, for the client's timeout at most, until every future is complete.
   *
   * @throws HoldfastException the first failure, if there was any; the other commands still ran
   */
  public void execute() {
    List<Call<?>> calls = spend();
    long now = System.nanoTime();
    calls.forEach(call -> call.restartClock(now));
    client.engine().startAll(calls);
    awaitAll(calls);
  }
}
