package io.holdfast.ops.admin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import io.holdfast.ops.terminal.Text;
import io.holdfast.sentinel.control.Status;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Writes a line in a sentinel's log when its verdict changes, or the number of dangers and warnings
 * behind it. It samples, so that the thread that decides failovers does none of this work.
 */
public final class VerdictLog {
  private static final Logger LOG = LoggerFactory.getLogger(VerdictLog.class);
  private static final long PERIOD_MILLIS = 250;
  private static final int MOST_PROBLEMS = 5;

  /** A follower is behind for a moment after every change of the map, and that is no news. */
  static final int SAMPLES_BEFORE_UNKNOWN = 8;

  private final BiConsumer<Level, String> log;
  private Verdict logged = Verdict.UNKNOWN;
  private int loggedProblems;
  private long unknownSamples;

  VerdictLog(BiConsumer<Level, String> log) {
    this.log = log;
  }

  /** Returns what stops it. */
  @SuppressWarnings("FutureReturnValueIgnored") // It ends with its thread.
  public static Runnable follow(Supplier<Status> sentinel) {
    var log = new VerdictLog((level, line) -> LOG.atLevel(level).log("{}", line));
    ScheduledExecutorService thread =
        Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("verdict").daemon().factory());
    thread.scheduleWithFixedDelay(
        () -> {
          try {
            log.sample(new Health(sentinel.get()));
          } catch (RuntimeException e) {
            LOG.error("Cannot reach a verdict", e);
          }
        },
        PERIOD_MILLIS,
        PERIOD_MILLIS,
        MILLISECONDS);
    return thread::shutdown;
  }

  void sample(Health health) {
    Verdict verdict = health.verdict();
    unknownSamples = verdict == Verdict.UNKNOWN ? unknownSamples + 1 : 0;
    List<String> problems =
        health.findings().stream()
            .filter(finding -> finding.level() != Health.Level.NOTE)
            .map(Health.Finding::problem)
            .toList();
    if ((verdict == logged && problems.size() == loggedProblems)
        || (verdict == Verdict.UNKNOWN && unknownSamples < SAMPLES_BEFORE_UNKNOWN)) {
      return;
    }
    logged = verdict;
    loggedProblems = problems.size();
    log.accept(
        verdict == Verdict.SAFE ? Level.INFO : Level.WARN,
        verdict.sentence()
            + "."
            + problems.stream()
                .limit(MOST_PROBLEMS)
                .map(problem -> " " + Text.printable(problem))
                .collect(joining())
            + (problems.size() > MOST_PROBLEMS ? " holdfast status lists the rest." : ""));
  }
}
