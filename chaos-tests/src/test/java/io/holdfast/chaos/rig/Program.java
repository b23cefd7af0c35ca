package io.holdfast.chaos.rig;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One command line of the real launcher, on the classes under test. It can be run again. */
public final class Program implements AutoCloseable {
  private static final int EXIT_SECONDS = 60;

  private final ProcessBuilder builder;
  private final Path log;
  private Process process;

  /** Starts it. Its output, of every run, goes to {@code log}. */
  public Program(Path log, Map<String, String> environment, List<?> words) {
    this.log = log;
    builder =
        new ProcessBuilder(Path.of(System.getProperty("holdfast.root"), "holdfast").toString());
    words.forEach(word -> builder.command().add(word.toString()));
    builder.environment().keySet().removeIf(name -> name.startsWith("HOLDFAST_"));
    builder.environment().put("HOLDFAST_CLASSPATH", System.getProperty("java.class.path"));
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().putAll(environment);
    builder.redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile()));
    start();
  }

  public void start() {
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public String output() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for it to end, and returns its exit status. */
  public int exit() {
    return process.onExit().orTimeout(EXIT_SECONDS, SECONDS).join().exitValue();
  }

  /** Sends SIGTERM, and returns the exit status. */
  public int stop() {
    process.destroy();
    return exit();
  }

  /** Sends SIGKILL. */
  public void kill() {
    process.destroyForcibly();
    exit();
  }

  /** Sends a signal by name, such as STOP or CONT. */
  public void signal(String name) throws IOException, InterruptedException {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor())
        .isZero();
  }

  @Override
  public void close() {
    kill();
  }
}
