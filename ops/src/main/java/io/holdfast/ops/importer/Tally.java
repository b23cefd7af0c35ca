package io.holdfast.ops.importer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Terminal.Style;
import io.holdfast.ops.terminal.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What became of each key: the progress bar while copying, and the report after. */
final class Tally {
  private static final int BAR_CELLS = 30;
  private static final int EXAMPLES = 5;
  private static final int EXAMPLE_BYTES = 60;

  private static final class Skipped {
    long count;
    final List<String> examples = new ArrayList<>();
  }

  private final Terminal terminal;
  private final long expected;
  private final long startNanos = System.nanoTime();
  private final Map<String, Skipped> skipped = new TreeMap<>();
  private long copied;
  private long gone;

  Tally(Terminal terminal, long expected) {
    this.terminal = terminal;
    this.expected = expected;
  }

  void copied() {
    copied++;
  }

  /** The key expired or was deleted between the scan and the read. */
  void gone() {
    gone++;
  }

  void skipped(byte[] key, String why) {
    Skipped group = skipped(1, why);
    if (group.examples.size() < EXAMPLES) {
      group.examples.add(new String(key, 0, Math.min(key.length, EXAMPLE_BYTES), UTF_8));
    }
  }

  void skippedDatabase(long keys, String why) {
    skipped(keys, why);
  }

  private Skipped skipped(long keys, String why) {
    Skipped group = skipped.computeIfAbsent(why, _ -> new Skipped());
    group.count += keys;
    return group;
  }

  void showProgress() {
    long seen = copied + gone + skipped.values().stream().mapToLong(group -> group.count).sum();
    double share = Math.min(1, seen / (double) Math.max(1, expected));
    int full = (int) (share * BAR_CELLS);
    terminal.progress(
        "[%s%s] %3d%%  %s of %s"
            .formatted(
                terminal.paint(Style.GREEN, "#".repeat(full)),
                ".".repeat(BAR_CELLS - full),
                (int) (share * 100),
                Text.number(seen),
                Text.count(expected, "key")));
  }

  /** Prints the report, and returns whether nothing was skipped. */
  boolean report() {
    terminal.progress("");
    String time = Text.duration(Duration.ofNanos(System.nanoTime() - startNanos));
    terminal.print("Copied " + Text.count(copied, "key") + " in " + time + ".");
    if (gone > 0) {
      terminal.print(Text.count(gone, "key") + " expired or left the source meanwhile.");
    }
    skipped.forEach(
        (why, group) -> {
          String head = "Skipped " + Text.count(group.count, "key") + ": " + Text.printable(why);
          terminal.print(terminal.paint(Style.YELLOW, head));
          group.examples.forEach(key -> terminal.print("  " + Text.printable(key)));
          if (group.count > group.examples.size() && !group.examples.isEmpty()) {
            terminal.print("  and " + Text.number(group.count - group.examples.size()) + " more");
          }
        });
    return skipped.isEmpty();
  }
}
