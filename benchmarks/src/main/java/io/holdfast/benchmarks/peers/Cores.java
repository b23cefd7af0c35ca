package io.holdfast.benchmarks.peers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Where a process may run, and how much it has. Linux only. */
public enum Cores {
  /** The server under test has this one to itself. */
  SERVER("0"),
  /** The load's, which replicas and sentinels share. */
  LOAD("1"),
  /** The load's too, but only while nothing else wants it. */
  SPARE("1"),
  BOTH("0,1");

  private final String list;

  Cores(String list) {
    this.list = list;
  }

  /** What goes before a command that is to run here. */
  List<String> prefix() {
    return Server.words(
        this == SPARE ? List.of("chrt", "--idle", 0) : List.of(), "taskset", "-c", list);
  }

  /** Moves every thread of a running process here. */
  public void take(ProcessHandle process) throws IOException, InterruptedException {
    // It fails if a thread ends just as it gets there.
    for (int attempt = 0; attempt < 3; attempt++) {
      ProcessBuilder taskset =
          new ProcessBuilder(Server.words("taskset", "-acp", list, process.pid()))
              .redirectOutput(ProcessBuilder.Redirect.DISCARD);
      if (taskset.start().waitFor() == 0) {
        return;
      }
    }
    throw new IOException("taskset cannot move process " + process.pid() + " to core " + list);
  }

  /** From now on the calling thread runs only while no other wants its core. */
  public static void giveWay() throws IOException, InterruptedException {
    Path thread = Path.of("/proc/thread-self").toRealPath().getFileName();
    if (new ProcessBuilder(Server.words("chrt", "--idle", "-p", 0, thread)).start().waitFor()
        != 0) {
      throw new IOException("chrt cannot lower the priority of thread " + thread);
    }
  }

  /** The processor time of a process's threads. The JDK's own figure moves in steps of 10 ms. */
  public static long nanosUsed(ProcessHandle process) {
    return nanosUsed(process, _ -> true);
  }

  /** The part of that which a JVM's compilers took. */
  public static long nanosCompiling(ProcessHandle process) {
    return nanosUsed(process, thread -> read(thread.resolve("comm")).contains("CompilerThre"));
  }

  private static long nanosUsed(ProcessHandle process, Predicate<Path> counts) {
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + process.pid(), "task"))) {
      return threads
          .filter(counts)
          .mapToLong(thread -> Long.parseLong(read(thread.resolve("schedstat")).split(" ", 2)[0]))
          .sum();
    } catch (IOException ended) {
      return 0;
    }
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException threadEnded) {
      return "0";
    }
  }
}
