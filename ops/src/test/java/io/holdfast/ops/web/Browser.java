package io.holdfast.ops.web;

import static io.holdfast.ops.web.WatchedShard.CREDENTIALS;
import static io.holdfast.ops.web.WatchedShard.HOST;
import static io.holdfast.ops.web.WatchedShard.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Json;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A headless browser with one page, driven through Puppeteer by {@code browser.cjs}. */
final class Browser implements AutoCloseable {
  private static final Path ROOT = Path.of(System.getProperty("holdfast.root"));
  private static final String PEERS =
      System.getenv()
          .getOrDefault(
              "HOLDFAST_PEERS", System.getProperty("user.home") + "/.cache/holdfast-peers");

  private final String program;
  private final Process driver;

  Browser(String program, Path profile) throws IOException {
    this.program = program;
    Path script = ROOT.resolve("ops/src/test/resources/io/holdfast/ops/web/browser.cjs");
    var builder = new ProcessBuilder("node", script.toString(), program, profile.toString());
    builder.environment().put("NODE_PATH", PEERS + "/puppeteer/node_modules");
    driver = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  void open(int port) throws IOException {
    ask(
        "open",
        "http://me:%s@%s:%d/"
            .formatted(URLEncoder.encode(CREDENTIALS.password(), UTF_8), HOST, port));
  }

  void resize(int width, int height) throws IOException {
    ask("resize", width, height);
  }

  String evaluate(String script) throws IOException {
    return ask("evaluate", script);
  }

  /** The text of what the selector finds, as far as it is rendered. */
  String text(String selector) throws IOException {
    return evaluate(
        "[...document.querySelectorAll('%s')].map(each => each.innerText).join('\\n')"
            .formatted(selector));
  }

  void awaitText(String selector, String... parts) {
    patiently()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofMillis(100))
        .untilAsserted(() -> assertThat(text(selector)).contains(parts));
  }

  /** Checks that no text is cut off or faint, and leaves a picture in {@code ops/target}. */
  void assertReadable(String picture) throws IOException {
    assertThat(Double.parseDouble(ask("leastContrast"))).as("contrast").isBetween(4.5, 21.0);
    ask(
        "photograph",
        ROOT.resolve("ops/target/dashboard-" + program + "-" + picture + ".png").toString());
    assertThat(ask("cutOff")).as("text that is cut off").isEmpty();
  }

  private String ask(Object... action) throws IOException {
    driver.outputWriter(UTF_8).append(Json.text(List.of(action))).append('\n').flush();
    String answer = driver.inputReader(UTF_8).readLine();
    if (answer == null) {
      throw new IOException(program + " has stopped; its errors are above");
    }
    return Json.read(answer, String.class);
  }

  @Override
  public void close() throws IOException, InterruptedException {
    driver.getOutputStream().close();
    if (!driver.waitFor(30, TimeUnit.SECONDS)) {
      driver.descendants().forEach(ProcessHandle::destroyForcibly);
      driver.destroyForcibly();
    }
  }
}
