package io.holdfast.chaos.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Short shell scripts that must succeed. */
public final class Shell {
  private Shell() {}

  /** Returns what the script printed. */
  public static String run(String script) {
    try {
      Process shell = new ProcessBuilder("sh", "-ec", script).redirectErrorStream(true).start();
      String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
      assertThat(shell.onExit().join().exitValue()).as("%s%n%s", script, output).isZero();
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
