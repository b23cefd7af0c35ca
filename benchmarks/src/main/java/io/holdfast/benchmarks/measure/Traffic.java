package io.holdfast.benchmarks.measure;

import io.holdfast.ops.bench.Requests;

/**
 * The load of one row, and what is expected of it.
 *
 * @param ours what Holdfast is sent
 * @param theirs what its peers are sent: the same, unless they need more to make the same promise
 * @param subscribers how many connections listen on {@link #CHANNEL}
 * @param mayMiss whether a null or empty reply is right; if not, one fails the row
 * @param target the ratio to aim for
 */
public record Traffic(
    Requests ours,
    Requests theirs,
    int pipeline,
    int connections,
    int subscribers,
    boolean mayMiss,
    double target) {
  public static final String GET = "GET key:{n}";
  public static final String SET = "SET key:{n} {value}";
  public static final String CHANNEL = "news";
  public static final int VALUE_BYTES = 32;
  public static final int CONNECTIONS = 50;

  public static Traffic of(Requests requests, int pipeline) {
    double target = pipeline >= 64 ? 2 : pipeline >= 16 ? 1.5 : 1;
    return new Traffic(requests, requests, pipeline, CONNECTIONS, 0, false, target);
  }

  /** With small values, and numbers drawn evenly from below {@code keys}. */
  public static Traffic of(int keys, int pipeline, String... commands) {
    return of(Requests.of(Requests.below(keys), VALUE_BYTES, commands), pipeline);
  }

  public Traffic against(Requests theirs) {
    return new Traffic(ours, theirs, pipeline, connections, subscribers, mayMiss, target);
  }

  public Traffic over(int connections) {
    return new Traffic(ours, theirs, pipeline, connections, subscribers, mayMiss, target);
  }

  public Traffic heardBy(int subscribers) {
    return new Traffic(ours, theirs, pipeline, connections, subscribers, mayMiss, target);
  }

  public Traffic withMisses() {
    return new Traffic(ours, theirs, pipeline, connections, subscribers, true, target);
  }

  public Traffic aimingAt(double target) {
    return new Traffic(ours, theirs, pipeline, connections, subscribers, mayMiss, target);
  }
}
