package io.holdfast.chaos.clients;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;

/** A program in another language, which answers each line of its input with one line. */
final class Script implements AutoCloseable {
  /** Where other people's programs and libraries are installed. */
  static final Path PEERS =
      Path.of(
          System.getenv()
              .getOrDefault(
                  "HOLDFAST_PEERS", System.getProperty("user.home") + "/.cache/holdfast-peers"));

  static final Path SOURCES =
      Path.of(System.getProperty("holdfast.root"), "chaos-tests/src/test/clients");

  private final Process process;
  private final PrintWriter requests;
  private final BufferedReader answers;

  Script(ProcessBuilder builder) throws IOException {
    process = builder.redirectError(Redirect.INHERIT).start();
    requests = new PrintWriter(process.outputWriter(UTF_8), true);
    answers = process.inputReader(UTF_8);
  }

  /** Returns the answer, or throws {@link IllegalStateException} if that begins with ERROR. */
  String ask(String line) {
    requests.println(line);
    String answer = answers.lines().findFirst().orElse("ERROR it has ended");
    if (answer.startsWith("ERROR")) {
      throw new IllegalStateException(answer);
    }
    return answer;
  }

  @Override
  public void close() {
    process.destroy();
  }
}
