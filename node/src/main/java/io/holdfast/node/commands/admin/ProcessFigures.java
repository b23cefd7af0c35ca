package io.holdfast.node.commands.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.stats.InfoSections;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** What Linux says of this process and its host. On other systems INFO leaves these figures out. */
final class ProcessFigures {
  private static final Path PROC = Path.of("/proc");
  private static final Pattern HOST_MEMORY = Pattern.compile("MemTotal:\\s+(\\d+) kB");

  /** After the program's name, the 12th to 15th fields are utime, stime, cutime and cstime. */
  private static final Pattern TIMES =
      Pattern.compile("(?s).*\\) (?:\\S+ ){11}(\\d+) (\\d+) (\\d+) (\\d+)");

  private ProcessFigures() {}

  static void memory(InfoSections.Fields out) {
    find("meminfo", HOST_MEMORY)
        .map(kilobytes -> Long.parseLong(kilobytes.group(1)) << 10)
        .ifPresent(bytes -> MemoryFigures.bytes(out, "total_system_memory", bytes));
  }

  static void cpu(InfoSections.Fields out) {
    find("self/stat", TIMES)
        .ifPresent(
            ticks -> {
              out.put("used_cpu_sys", seconds(ticks.group(2)));
              out.put("used_cpu_user", seconds(ticks.group(1)));
              out.put("used_cpu_sys_children", seconds(ticks.group(4)));
              out.put("used_cpu_user_children", seconds(ticks.group(3)));
            });
  }

  /** Linux reports times in hundredths of a second, whatever its own tick. */
  private static BigDecimal seconds(String ticks) {
    return new BigDecimal(ticks).movePointLeft(2);
  }

  private static Optional<MatchResult> find(String file, Pattern figure) {
    try {
      return figure.matcher(Files.readString(PROC.resolve(file), ISO_8859_1)).results().findFirst();
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
