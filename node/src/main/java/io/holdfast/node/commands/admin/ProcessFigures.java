package io.holdfast.node.commands.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.memory.ProcessMemory;
import io.holdfast.node.stats.InfoSections;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** What Linux says of this process. On other systems INFO leaves these figures out. */
final class ProcessFigures {
  private static final Path SELF = Path.of("/proc/self");

  /** After the program's name, utime and stime are the 12th and 13th fields: see proc_pid_stat. */
  private static final Pattern TIMES = Pattern.compile("(?s).*\\) (?:\\S+ ){11}(\\d+) (\\d+)");

  private ProcessFigures() {}

  static void memory(InfoSections.Fields out) {
    ProcessMemory.resident().ifPresent(bytes -> InfoCommands.bytes(out, "used_memory_rss", bytes));
  }

  static void cpu(InfoSections.Fields out) {
    find("stat", TIMES)
        .ifPresent(
            ticks -> {
              out.put("used_cpu_sys", seconds(ticks.group(2)));
              out.put("used_cpu_user", seconds(ticks.group(1)));
            });
  }

  /** Linux reports times in hundredths of a second, whatever its own tick. */
  private static BigDecimal seconds(String ticks) {
    return new BigDecimal(ticks).movePointLeft(2);
  }

  private static Optional<MatchResult> find(String file, Pattern figure) {
    try {
      return figure.matcher(Files.readString(SELF.resolve(file), ISO_8859_1)).results().findFirst();
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
