package io.holdfast.node.stats;

/** What is known of one command's runs: on one thread, or added up over all. */
public final class CommandFigures {
  /** Bucket {@code b} counts runs of up to 2^b microseconds; the last, all longer ones too. */
  public static final int BUCKETS = 26;

  long calls;
  long rejected;
  long failed;
  private long nanos;
  private final long[] runs = new long[BUCKETS];

  public long calls() {
    return calls;
  }

  public long rejected() {
    return rejected;
  }

  public long failed() {
    return failed;
  }

  public long nanos() {
    return nanos;
  }

  public long runsIn(int bucket) {
    return runs[bucket];
  }

  /** Notes a run that stands for {@code weight} runs. */
  void record(long duration, int weight) {
    long microsLessOne = Math.max(0, duration - 1) / 1000;
    runs[Math.min(BUCKETS - 1, Long.SIZE - Long.numberOfLeadingZeros(microsLessOne))] += weight;
    nanos += duration * weight;
  }

  void add(CommandFigures other, int sign) {
    calls += sign * other.calls;
    rejected += sign * other.rejected;
    failed += sign * other.failed;
    nanos += sign * other.nanos;
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      runs[bucket] += sign * other.runs[bucket];
    }
  }
}
