package io.holdfast.ops.dev;

import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.Address;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One server process of {@code dev}. Its standard input is a pipe from us and it stops when that
 * closes, which the kernel sees to however we end.
 */
final class Child {
  private final ChildSpec spec;
  private final ProcessBuilder builder;
  private final Path log;
  private Process process;
  private Optional<Instant> diedAt = Optional.empty();

  Child(ChildSpec spec, String launcher, Path home, Map<String, String> environment)
      throws IOException {
    this.spec = spec;
    log = home.resolve(spec.name() + ".log");
    List<String> command = new ArrayList<>(List.of(launcher));
    command.addAll(spec.arguments());
    command.addAll(List.of("--dir", home.resolve(spec.name()).toString(), "--supervised"));
    builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(log.toFile()));
    builder.environment().clear();
    builder.environment().putAll(environment);
    process = builder.start();
  }

  String name() {
    return spec.name();
  }

  Address address() {
    return spec.address();
  }

  ChildSpec spec() {
    return spec;
  }

  long pid() {
    return process.pid();
  }

  /** Says how the process ended, the first time it is asked after a death. */
  Optional<String> noticeDeath(Instant now) throws IOException {
    if (process.isAlive() || diedAt.isPresent()) {
      return Optional.empty();
    }
    diedAt = Optional.of(now);
    int status = process.exitValue();
    return Optional.of(
        status == 0
            ? "stopped"
            : status > 128 ? "was killed by signal " + (status - 128) : "failed: " + lastWords());
  }

  /** Starts the process again if it was noticed dead before {@code limit}; returns whether. */
  boolean reviveIfDeadSince(Instant limit) throws IOException {
    if (diedAt.filter(limit::isAfter).isEmpty()) {
      return false;
    }
    diedAt = Optional.empty();
    process = builder.start();
    return true;
  }

  /** Sends SIGTERM, and SIGKILL if that takes longer than {@code patience}; returns whether not. */
  boolean stop(Duration patience) throws InterruptedException {
    process.destroy();
    boolean stopped = process.waitFor(patience);
    kill();
    return stopped;
  }

  void kill() throws InterruptedException {
    process.destroyForcibly().waitFor();
  }

  private String lastWords() throws IOException {
    try (Stream<String> lines = Files.lines(log)) {
      return Text.printable(lines.reduce("", (_, next) -> next).replaceFirst("^holdfast: ", ""));
    }
  }
}
