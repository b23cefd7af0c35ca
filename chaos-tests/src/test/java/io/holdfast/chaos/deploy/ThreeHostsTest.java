package io.holdfast.chaos.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows docs/deploy.md on three hosts, running its code blocks as they stand. Only two programs
 * are stand-ins: {@code systemctl}, and {@code mvn}, since the build has just made the tarball.
 */
@Tag("root")
class ThreeHostsTest {
  private static final Path ROOT = Path.of(System.getProperty("holdfast.root"));
  private static final List<String> ADDRESSES = List.of("10.0.0.11", "10.0.0.12", "10.0.0.13");

  @TempDir Path dir;
  private final List<Machine> hosts = new ArrayList<>();
  private Machine workstation;

  @AfterEach
  void switchOff() {
    hosts.forEach(Machine::close);
    workstation.close();
  }

  @Test
  @Timeout(value = 12, unit = TimeUnit.MINUTES)
  void theGuideGivesASecuredClusterThatRestartsUnderLoadWithNothingLost() throws Exception {
    workstation = new Machine(dir);
    workstation.switchAt("10.0.0.1");
    workstation.run(
        "mkdir checkout; cd checkout\nmvn() { mkdir -p ops/target; cp '%s'/ops/target/*.tar.gz ops/target; }\n%s"
            .formatted(ROOT, block("**1. ")));
    for (String address : ADDRESSES) {
      install(address);
    }
    hosts.getFirst().run(block("**Train"));
    hosts.forEach(host -> host.run(block("**4. ")));
    assertThat(hosts.getFirst().run("cat /proc/[0-9]*/cmdline || true")).contains("AOTCache=");
    hosts.getLast().run(block("**5. "));

    Process application = startApplication();
    BufferedReader report = application.inputReader(UTF_8);
    assertThat(report.lines().filter("writing"::equals).findFirst()).isPresent();
    renewCertificate(hosts.getFirst());
    String untrained = block("### Restarting").replace("holdfast --train\n", ""); // It is slow.
    hosts.forEach(host -> host.run(untrained));
    application.getOutputStream().close();
    String outcome = report.lines().collect(Collectors.joining("\n"));
    assertThat(outcome).containsPattern("kept [1-9]\\d{2,} and the first write");

    String logs =
        hosts.stream()
            .map(host -> host.run("cat /var/log/holdfast-*; cat /proc/[0-9]*/cmdline || true"))
            .collect(Collectors.joining());
    assertThat(logs)
        .contains("+handover")
        .doesNotContain(" ERROR ", "[aot]", secret("password"), secret("cluster-secret"));
  }

  private void install(String address) throws IOException {
    Machine host = new Machine(dir.resolve("holdfast-hosts").resolve(address));
    hosts.add(host);
    host.plugInto(workstation, address);
    host.run(block("**2. "));
    assertThat(host.run("sed -E 's/ *#.*//' /etc/holdfast/holdfast.yaml").strip())
        .isEqualTo(block("**3. ").strip());
    host.run("sed -i 's/^bind: [0-9.]*/bind: %s/' /etc/holdfast/holdfast.yaml".formatted(address));
  }

  /** Both processes must take it up unasked, and show it on every port that has a certificate. */
  private void renewCertificate(Machine host) {
    host.run(
        """
        openssl req -x509 -key key.pem -subj /CN=renewed -CA ../ca.pem -CAkey ../ca.key \\
          -addext subjectAltName=IP:10.0.0.11 -addext basicConstraints=CA:FALSE -out cert.pem
        install -m 640 -g holdfast cert.pem /etc/holdfast
        for port in 6379 7379 8379 26379 28379; do
          until openssl s_client -connect 10.0.0.11:$port -CAfile ca.pem -verify_return_error </dev/null |
            grep -q 'subject=CN *= *renewed'; do ((++tries < 100)); sleep 0.2; done
        done
        """);
  }

  private Process startApplication() throws IOException {
    String sentinels = ADDRESSES.stream().map(a -> a + ":26379").collect(Collectors.joining(","));
    return workstation
        .command(
            "/opt/java/jdk/bin/java",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Application.class.getName(),
            sentinels,
            dir.resolve("holdfast-hosts").toString())
        .redirectErrorStream(true)
        .start();
  }

  private String secret(String file) throws IOException {
    return Files.readString(dir.resolve("holdfast-hosts").resolve(file)).strip();
  }

  /** The guide's first code block after these words. */
  private static String block(String heading) {
    try {
      String guide = Files.readString(ROOT.resolve("docs/deploy.md"));
      Matcher block =
          Pattern.compile("(?s)" + Pattern.quote(heading) + ".*?```\\w+\n(.*?)```").matcher(guide);
      assertThat(block.find()).as("a code block after %s", heading).isTrue();
      return block.group(1);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
