package io.holdfast.ops;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.ops.terminal.Terminal;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.stream.Stream;

/** A command line that was run in this JVM, and what came of it. */
public record Run(int status, String out, String err) {
  public static Run of(Object... words) throws InterruptedException {
    return with(Map.of(), words);
  }

  public static Run with(Map<String, String> environment, Object... words)
      throws InterruptedException {
    var out = new StringWriter();
    var err = new StringWriter();
    var terminal = new Terminal(new PrintWriter(out, true), new PrintWriter(err, true));
    int status =
        Main.run(
            terminal, environment, Stream.of(words).map(String::valueOf).toArray(String[]::new));
    return new Run(status, out.toString(), err.toString());
  }

  /** The one line with which it failed. */
  public String failure() {
    assertThat(status).as(out).isNotZero();
    assertThat(err).hasLineCount(1).startsWith("holdfast: ");
    return err.strip().substring("holdfast: ".length());
  }
}
