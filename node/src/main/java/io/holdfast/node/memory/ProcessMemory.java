package io.holdfast.node.memory;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the system says of this process's memory. The kernel grants any allocation and kills the
 * process when it is used, so whatever may grow large outside {@code maxmemory} asks here first.
 * Asking reads files, and is for sizes past {@link #ALWAYS_SPARE}.
 */
public final class ProcessMemory {
  /** What one request may take unasked, out of a node's allowance above {@code maxmemory}. */
  public static final long ALWAYS_SPARE = 32 << 20;

  /** What a node takes besides its data and its buffers. */
  public static final long JVM_BYTES = 250 << 20;

  private static final Pattern RESIDENT = Pattern.compile("VmRSS:\\s*(\\d+) kB");
  private static final Pattern AVAILABLE = Pattern.compile("MemAvailable:\\s*(\\d+) kB");

  private ProcessMemory() {}

  /** Known on Linux alone. */
  public static OptionalLong resident() {
    return figure("/proc/self/status", RESIDENT);
  }

  /** All of the host's memory, or in a container, the container's limit. */
  public static long limit() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }

  /** How much more the process can use, within its container's limit and what the host has free. */
  public static long spare() {
    long limit = limit();
    long onHost = figure("/proc/meminfo", AVAILABLE).orElse(limit);
    return Math.max(0, Math.min(limit - resident().orElse(0), onHost));
  }

  /** The most that data may take of a limit: three quarters of what the JVM leaves. */
  public static long mostForData(long limit) {
    return Math.max(16 << 20, (limit - JVM_BYTES) / 4 * 3);
  }

  private static OptionalLong figure(String file, Pattern kilobytes) {
    try {
      Matcher found = kilobytes.matcher(Files.readString(Path.of(file), ISO_8859_1));
      return found.find()
          ? OptionalLong.of(Long.parseLong(found.group(1)) << 10)
          : OptionalLong.empty();
    } catch (IOException e) {
      return OptionalLong.empty();
    }
  }
}
