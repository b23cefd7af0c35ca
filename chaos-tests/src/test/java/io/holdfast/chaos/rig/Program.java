package io.holdfast.chaos.rig;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One command line, which can be run again. It does not outlive the tests. */
public final class Program implements AutoCloseable {
  private static final int EXIT_SECONDS = 60;

  /** The class path of the code under test. */
  public static final String CLASSES = classesUnderTest();

  private final ProcessBuilder builder;
  private final Path log;
  private volatile Process process;
  private boolean frozen;

  /** Starts the real launcher, on the classes under test. */
  public Program(Path log, Map<String, String> environment, List<?> words) {
    this(log, launcher(List.of(), environment, words));
  }

  /** Starts it. Its output, of every run, goes to {@code log}. */
  Program(Path log, ProcessBuilder builder) {
    this.log = log;
    this.builder =
        builder.redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile()));
    start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> process.destroyForcibly()));
  }

  /** Starts a class of the tests in a small JVM, under a command such as {@link Hosts#enter}. */
  public static Program java(Path log, List<String> prefix, Class<?> main, Object... arguments) {
    var builder = new ProcessBuilder(new ArrayList<>(prefix));
    builder.command().add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    builder.command().addAll(List.of("-Xmx64m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    builder.command().addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    List.of(arguments).forEach(word -> builder.command().add(word.toString()));
    return new Program(log, builder);
  }

  /** {@code prefix} is a command that execs the rest, such as one that enters a namespace. */
  static ProcessBuilder launcher(
      List<String> prefix, Map<String, String> environment, List<?> words) {
    var builder = new ProcessBuilder(new ArrayList<>(prefix));
    builder.command().add(Path.of(System.getProperty("holdfast.root"), "holdfast").toString());
    words.forEach(word -> builder.command().add(word.toString()));
    builder.environment().keySet().removeIf(name -> name.startsWith("HOLDFAST_"));
    builder.environment().put("HOLDFAST_CLASSPATH", CLASSES);
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().putAll(environment);
    return builder;
  }

  /** The jar as users run it, trained; or loose classes, if this build has made no jar. */
  private static String classesUnderTest() {
    String all = System.getProperty("java.class.path");
    for (String entry : all.split(File.pathSeparator, -1)) {
      if (entry.endsWith("/holdfast.jar")) {
        Shell.run(
            "JAVA_HOME='%s' HOLDFAST_CLASSPATH='%s' '%s/holdfast' --train"
                .formatted(
                    System.getProperty("java.home"), entry, System.getProperty("holdfast.root")));
        return entry;
      }
    }
    return all;
  }

  /** The variables of its next run, which may be changed. */
  public Map<String, String> environment() {
    return builder.environment();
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

  /** Sends SIGKILL to them all from one process, so that none has time to notice the others. */
  public static void killAll(List<Program> programs) {
    Shell.run(
        programs.stream()
            .filter(Program::isAlive)
            .map(program -> Long.toString(program.process.pid()))
            .collect(joining(" ", "set -- ", "; [ $# = 0 ] || kill -KILL \"$@\"")));
    programs.forEach(Program::exit);
  }

  /** Sends a signal by name, such as STOP or CONT. */
  public void signal(String name) {
    Shell.run("kill -" + name + " " + process.pid());
  }

  public void freeze() {
    signal("STOP");
    frozen = true;
  }

  /** Wakes it if it is frozen, and starts it again if it has ended. */
  public void revive() {
    if (!isAlive()) {
      start();
    } else if (frozen) {
      signal("CONT");
    }
    frozen = false;
  }

  @Override
  public void close() {
    kill();
  }
}
