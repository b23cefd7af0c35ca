package io.holdfast.ops.importer;

import io.holdfast.ops.admin.Deadline;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Terminal.Style;
import io.holdfast.ops.terminal.Text;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** Tells the operator how far behind the copy is, and when clients can be switched. */
final class LagReport {
  private static final Duration CLOSE = Duration.ofSeconds(1);
  private static final Duration QUIET = Duration.ofSeconds(2);
  private static final Duration LINE_INTERVAL = Duration.ofSeconds(10);

  private enum State {
    CUT_OFF,
    BEHIND,
    CLOSE,
    SAFE
  }

  private final Terminal terminal;
  private State state = State.BEHIND;
  private boolean safeToSwitch;
  private long safeAt;
  private Deadline nextLine = Deadline.after(LINE_INTERVAL);

  LagReport(Terminal terminal) {
    this.terminal = terminal;
  }

  /** Whether the operator was told so, and no write has come since. */
  boolean isSafeToSwitch() {
    return safeToSwitch;
  }

  /** Whether no master had sent a write for a while at this {@link System#nanoTime}, or since. */
  static boolean isQuiet(List<Follower> followers, long nanoTime) {
    return followers.stream().allMatch(f -> nanoTime - f.lastWrite() > QUIET.toNanos());
  }

  void show(List<Follower> followers) {
    long now = System.nanoTime();
    boolean close = followers.stream().allMatch(f -> f.hasAllUpTo(now - CLOSE.toNanos()));
    safeToSwitch &= isQuiet(followers, safeAt);
    var trouble = followers.stream().map(Follower::trouble).filter(Objects::nonNull).findAny();
    if (trouble.isPresent()) {
      trouble(trouble.get());
      return;
    }
    Duration lag =
        followers.stream().map(Follower::lag).max(Comparator.naturalOrder()).orElseThrow();
    String line = "Lag: " + Text.duration(lag);
    if (close && isQuiet(followers, now)) {
      safeToSwitch = true;
      safeAt = now;
      enter(
          State.SAFE,
          terminal.paint(Style.GREEN, "Safe to switch")
              + ": the source takes no writes, and Holdfast has them all.");
    } else if (close) {
      enter(
          State.CLOSE,
          "Caught up. To switch, stop the source's writers and wait for \"Safe to switch\".");
    } else {
      enter(State.BEHIND, "Behind the source: do not switch yet.");
    }
    if (terminal.isInteractive()) {
      terminal.progress(line);
    } else if (nextLine.hasPassed()) {
      terminal.print(line);
      nextLine = Deadline.after(LINE_INTERVAL);
    }
  }

  void trouble(String why) {
    enter(State.CUT_OFF, "Lost the source (" + Text.printable(why) + "); trying again.");
  }

  private void enter(State next, String news) {
    if (next != state) {
      state = next;
      terminal.progress("");
      terminal.print(news);
    }
  }
}
