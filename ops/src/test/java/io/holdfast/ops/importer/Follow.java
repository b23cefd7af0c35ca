package io.holdfast.ops.importer;

import static io.holdfast.ops.Servers.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.ops.Main;
import io.holdfast.ops.Servers;
import io.holdfast.ops.terminal.Terminal;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** {@code holdfast import --follow}, on a thread of its own. */
final class Follow implements AutoCloseable {
  private final StringWriter output = new StringWriter();
  private final CompletableFuture<Boolean> stop = new CompletableFuture<>();
  private final FutureTask<Integer> status;

  Follow(Object... words) {
    var terminal = new Terminal(new PrintWriter(output, true), new PrintWriter(output, true), stop);
    String[] line = Stream.of(words).map(String::valueOf).toArray(String[]::new);
    status = new FutureTask<>(() -> Main.run(terminal, Servers.ENVIRONMENT, line));
    Thread.ofPlatform().daemon().start(status);
  }

  String output() {
    return output.toString();
  }

  /** Waits for it to end. */
  int status() throws Exception {
    return status.get();
  }

  /** Waits until it has said one of these. */
  void await(String... texts) {
    patiently().until(() -> Stream.of(texts).anyMatch(output()::contains) || status.isDone());
    assertThat(output()).containsAnyOf(texts);
  }

  void awaitCopy() {
    await("Caught up", "Safe to switch:");
  }

  /** Ends it, which must succeed, and returns all that it said. */
  String interrupt() throws Exception {
    stop.complete(true);
    assertThat(status()).as(this::output).isZero();
    return output();
  }

  @Override
  public void close() {
    stop.complete(true);
    patiently().until(status::isDone);
  }
}
