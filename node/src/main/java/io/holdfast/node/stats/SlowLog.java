package io.holdfast.node.stats;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.session.Session;
import java.time.Instant;
import java.util.List;

/** The latest commands that took too long, newest first. */
public final class SlowLog extends BoundedLog<SlowLog.Entry> {
  private static final int MOST_WORDS = 32;
  private static final int LONGEST_WORD = 128;

  /** Whoever sets a lower threshold than this is asking about quick commands too. */
  private static final long QUICK_MICROS = 1000;

  public record Entry(
      long id, long epochSecond, long micros, List<String> words, String client, String name) {}

  /** Negative for no log. */
  public volatile long thresholdMicros = 10_000;

  private long recorded;

  void consider(long nanos, Session session, Command command, Args args) {
    long threshold = thresholdMicros;
    if (threshold >= 0 && nanos / 1000 >= threshold) {
      add(nanos / 1000, session, ShownRequest.of(command, args, MOST_WORDS, LONGEST_WORD));
    }
  }

  boolean catchesQuickCommands() {
    long threshold = thresholdMicros;
    return threshold >= 0 && threshold < QUICK_MICROS;
  }

  public synchronized long recorded() {
    return recorded;
  }

  private synchronized void add(long micros, Session session, List<String> words) {
    long second = Instant.now().getEpochSecond();
    push(
        new Entry(
            recorded++, second, micros, words, session.link.remoteAddress(), session.info.name));
  }
}
