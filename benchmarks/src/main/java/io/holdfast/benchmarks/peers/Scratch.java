package io.holdfast.benchmarks.peers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A run's temporary files. They go when it ends, even by Ctrl-C, and so does every process that it
 * started.
 */
public final class Scratch {
  private static final Path ROOT;

  static {
    try {
      ROOT = Files.createTempDirectory("holdfast-bench");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(Scratch::clear));
  }

  private Scratch() {}

  public static Path file(String content) throws IOException {
    return Files.writeString(Files.createTempFile(ROOT, "file", ""), content);
  }

  static Path directory() throws IOException {
    return Files.createTempDirectory(ROOT, "server");
  }

  /** Deletes a directory, if it is still there. */
  static synchronized void delete(Path directory) throws IOException {
    if (Files.exists(directory)) {
      try (Stream<Path> files = Files.walk(directory)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }

  private static void clear() {
    List<ProcessHandle> started = ProcessHandle.current().descendants().toList();
    started.forEach(ProcessHandle::destroyForcibly);
    started.forEach(process -> process.onExit().join());
    try {
      delete(ROOT);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
