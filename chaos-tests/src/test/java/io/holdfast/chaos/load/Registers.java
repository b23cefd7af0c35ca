package io.holdfast.chaos.load;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.joining;

import io.holdfast.chaos.history.Linearizability;
import io.holdfast.chaos.history.Operation;
import io.holdfast.chaos.history.Operation.Kind;
import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.resp.Resp;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keys that clients SET, GET, INCR and DEL at random, with the history of each. A few are in use at
 * a time. They retire as the run goes on, so that unknown outcomes do not pile up on one key until
 * they could explain anything, and every key is read once more at the end.
 */
public final class Registers {
  private static final int KEYS_IN_USE = 4;
  private static final int OPERATIONS_PER_KEY = 200;
  private static final int OPERATIONS_SHOWN = 12;

  /** Between the values of any two SETs, more than INCRs can bridge. */
  private static final long SPACING = 10_000;

  private static final List<Kind> MIX =
      List.of(Kind.GET, Kind.GET, Kind.GET, Kind.SET, Kind.SET, Kind.INCR, Kind.INCR, Kind.DEL);

  private final Map<String, Queue<Operation>> histories = new ConcurrentHashMap<>();
  private final AtomicLong issued = new AtomicLong();
  private final long origin = System.nanoTime();

  public void runOne(ServerConnection master) {
    var random = ThreadLocalRandom.current();
    long number = issued.incrementAndGet();
    String key = "register:" + (number / OPERATIONS_PER_KEY + random.nextInt(KEYS_IN_USE));
    Kind kind = MIX.get(random.nextInt(MIX.size()));
    run(master, key, kind, kind == Kind.SET ? number * SPACING : null);
  }

  public void readAll(ServerConnection master) {
    histories.keySet().forEach(key -> run(master, key, Kind.GET, null));
  }

  /** An error reply leaves no trace: it claims that nothing happened, and is held to that. */
  private void run(ServerConnection master, String key, Kind kind, Long written) {
    Queue<Operation> history = histories.computeIfAbsent(key, _ -> new ConcurrentLinkedQueue<>());
    long start = micros();
    try {
      Resp reply = written == null ? master.call(kind, key) : master.call(kind, key, written);
      history.add(new Operation(kind, written == null ? number(reply) : written, start, micros()));
    } catch (UncheckedIOException e) {
      if (kind != Kind.GET) {
        history.add(new Operation(kind, written, start, Operation.NEVER));
      }
      throw e;
    }
  }

  static Long number(Resp reply) {
    return reply.isNil() ? null : reply.asLong();
  }

  public List<Operation> operations() {
    return histories.values().stream().flatMap(Queue::stream).toList();
  }

  /** For each key that is not linearizable, the offending operation and what led up to it. */
  public List<String> violations() {
    return histories.entrySet().stream()
        .flatMap(
            key ->
                Linearizability.violation(key.getValue()).stream()
                    .map(bad -> describe(key.getKey(), bad, key.getValue())))
        .toList();
  }

  private static String describe(String key, Operation bad, Collection<Operation> history) {
    List<Operation> before =
        history.stream()
            .filter(other -> other.start() <= bad.end())
            .sorted(comparingLong(Operation::start))
            .toList();
    return before.stream()
        .skip(Math.max(0, before.size() - OPERATIONS_SHOWN))
        .map(Operation::toString)
        .collect(joining("\n  ", key + " cannot have answered " + bad + " (µs) after\n  ", "\n"));
  }

  private long micros() {
    return (System.nanoTime() - origin) / 1000;
  }
}
