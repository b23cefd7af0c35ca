package io.holdfast.ops.importer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Terminal.Style;
import io.holdfast.ops.terminal.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What became of each key: the progress bar while keys are handled, and the report after. */
final class Tally {
  private static final int KEYS_BETWEEN_BARS = 10_000;
  private static final int EXAMPLES = 5;
  private static final int EXAMPLE_BYTES = 60;
  private static final Pattern LIBRARY_NAME = Pattern.compile("(?i)\\A.* name=(\\S+)");

  private static final class Group {
    long count;
    final List<String> examples = new ArrayList<>();
  }

  private final Terminal terminal;
  private final long expected;
  private final long startNanos = System.nanoTime();
  private final Map<String, Group> listed = new TreeMap<>();
  private final Set<String> libraries = new TreeSet<>();
  private long seen;
  private long done;
  private long gone;

  Tally(Terminal terminal, long expected) {
    this.terminal = terminal;
    this.expected = expected;
  }

  /** The key was copied, or found to be the same. */
  synchronized void done() {
    done++;
    step();
  }

  /** The key expired or was deleted between the scan and the read. */
  synchronized void gone() {
    gone++;
    step();
  }

  /** Counts a key among those that the report lists under {@code why}. */
  synchronized void list(byte[] key, String why) {
    Group group = listed.computeIfAbsent(why, _ -> new Group());
    if (group.count++ < EXAMPLES) {
      group.examples.add(excerpt(key));
    }
    step();
  }

  synchronized void library(String source) {
    Matcher name = LIBRARY_NAME.matcher(source);
    libraries.add(name.find() ? name.group(1) : "?");
  }

  void remark(String line) {
    terminal.print(Text.printable(line));
  }

  static String excerpt(byte[] key) {
    return Text.printable(new String(key, 0, Math.min(key.length, EXAMPLE_BYTES), UTF_8));
  }

  private void step() {
    if (++seen % KEYS_BETWEEN_BARS == 0) {
      terminal.progress(seen, expected, Text.number(seen) + " of " + Text.count(expected, "key"));
    }
  }

  /**
   * Prints the report, and returns whether no key was listed.
   *
   * @param success what was done to the other keys, such as "Copied"
   * @param failure the same for those listed
   */
  synchronized boolean report(String success, String failure) {
    terminal.progress("");
    String time = Text.duration(Duration.ofNanos(System.nanoTime() - startNanos));
    terminal.print(success + " " + Text.count(done, "key") + " in " + time + ".");
    if (!libraries.isEmpty()) {
      terminal.print(
          "Loaded the functions of " + Text.printable(String.join(", ", libraries)) + ".");
    }
    if (gone > 0) {
      terminal.print(Text.count(gone, "key") + " expired or left the source meanwhile.");
    }
    listed.forEach(
        (why, group) -> {
          String head = failure + " " + Text.count(group.count, "key") + ": " + Text.printable(why);
          terminal.print(terminal.paint(Style.YELLOW, head));
          group.examples.forEach(key -> terminal.print("  " + key));
          if (group.count > EXAMPLES) {
            terminal.print("  and " + Text.number(group.count - EXAMPLES) + " more");
          }
        });
    return listed.isEmpty();
  }
}
