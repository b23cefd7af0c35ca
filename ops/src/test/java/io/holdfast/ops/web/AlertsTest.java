package io.holdfast.ops.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The files of deploy/monitoring, as Prometheus's own tool judges them. */
class AlertsTest {
  private static final Path FILES =
      Path.of(System.getProperty("holdfast.root"), "deploy/monitoring");

  @Tag("peer")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "promtool test rules alerts-test.yaml",
        "promtool check config --syntax-only prometheus.yaml"
      })
  void promtoolAccepts(String command) throws Exception {
    Process tool =
        new ProcessBuilder(command.split(" "))
            .directory(FILES.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(tool.getInputStream().readAllBytes(), UTF_8);
    assertThat(tool.waitFor()).as(output).isZero();
  }

  @Test
  void everyAlertIsSeenToFire() throws IOException {
    String tests = Files.readString(FILES.resolve("alerts-test.yaml"));
    assertThat(
            Pattern.compile("- alert: (\\w+)")
                .matcher(Files.readString(FILES.resolve("alerts.yaml")))
                .results())
        .isNotEmpty()
        .allSatisfy(alert -> assertThat(tests).contains("alertname=\"" + alert.group(1) + "\""));
  }
}
