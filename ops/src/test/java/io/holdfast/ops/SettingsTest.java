package io.holdfast.ops;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.holdfast.ops.config.Clearable;
import io.holdfast.ops.config.Port;
import io.holdfast.ops.config.Secrets;
import io.holdfast.ops.config.Settings;
import io.holdfast.ops.config.Size;
import io.holdfast.ops.terminal.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.Model.CommandSpec;

class SettingsTest {
  @TempDir Path dir;
  private final StringWriter remarks = new StringWriter();

  @Test
  void aFlagBeatsAVariableWhichBeatsTheSectionWhichBeatsTheTopLevel() throws IOException {
    String both = file("node:\n  port: 2\nsentinel:\n  port: 9\nport: 1\n");
    var variable = Map.of("HOLDFAST_PORT", "3");

    assertThat(port(fill(variable, "node", "--config", both, "--port", "4"))).isEqualTo(4);
    assertThat(port(fill(variable, "node", "--config", both))).isEqualTo(3);
    assertThat(port(fill(Map.of("HOLDFAST_CONFIG", both), "node"))).isEqualTo(2);
    assertThat(port(fill(Map.of(), "--config", both, "node"))).isEqualTo(2);
    assertThat(port(fill(Map.of(), "node", "--config", file("port: 1")))).isEqualTo(1);
    assertThat(port(fill(Map.of("HOLDFAST_PORT", ""), "node"))).isEqualTo(6379);
  }

  @Test
  void aFlagCanTurnOffWhatTheFileTurnsOn() throws IOException {
    String on = file("standby: yes");
    assertThat(value(fill(Map.of(), "node", "--config", on), "standby")).isEqualTo(true);
    assertThat(value(fill(Map.of(), "node", "--config", on, "--standby=false"), "standby"))
        .isEqualTo(false);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sentinels: a:1,b:2\nmaxmemory: 1gb\nshard: 010",
        "\uFEFFsentinels: a:1, b:2\r\n\r\nmaxmemory: 1 GB  \r\nshard: '010'\r\n",
        "---\n# A comment.\nSentinels:\n  - a:1\n  - B:2\nnode:\n  MAXMEMORY: 1Gi\n  shard: 010\n...\n",
        "{\"sentinels\": [\"a:1\", \"b:2\"], \"maxmemory\": 1073741824, \"shard\": \"010\"}",
        "sentinels: [a:1, b:2]\nmaxmemory: 1024mb\nshard: 010\ndown_after: 2s\nsentinel:\n"
      })
  void filesAsPeopleTypeThemMeanTheSame(String text) throws IOException {
    CommandSpec node = fill(Map.of(), "node", "--config", file(text));
    assertThat(value(node, "sentinels")).hasToString("a:1,b:2");
    assertThat(value(node, "maxmemory")).isEqualTo(new Size(1L << 30));
    assertThat(value(node, "shard")).isEqualTo("010");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "# Nothing yet.\n", "---\n"})
  void anEmptyFileSetsNothing(String text) throws IOException {
    assertThat(port(fill(Map.of(), "node", "--config", file(text)))).isEqualTo(6379);
  }

  @Test
  void settingsThatCanBeOffMayBeEmptyOrQuotedAsInValkeyConf() throws IOException {
    String key = "notify-keyspace-events";
    var none = new Clearable("");
    assertThat(value(fill(Map.of(), "node", "--" + key, ""), key)).isEqualTo(none);
    assertThat(value(fill(Map.of(), "node", "--config", file(key + ": \"\"")), key))
        .isEqualTo(none);
    assertThat(value(fill(Map.of(Settings.variable(key), "\"Ex\""), "node"), key))
        .isEqualTo(new Clearable("Ex"));
    assertThat(value(fill(Map.of(), "node", "--unixsocket", "\"\""), "unixsocket")).isEqualTo(none);
    CommandSpec set = fill(Map.of(), "set", key, "");
    assertThat(set.positionalParameters().getLast().<Clearable>getValue()).isEqualTo(none);
  }

  @ParameterizedTest
  @ValueSource(strings = {"debug", "verbose", "notice", "warning", "nothing"})
  void valkeysLogLevelsAreTaken(String level) {
    assertThat(value(fill(Map.of(), "node", "--log-level", level), "log-level").toString())
        .isEqualToIgnoringCase(level);
  }

  @Test
  void theSampleFileSuitsEveryVerb() {
    String sample = Path.of(System.getProperty("holdfast.root"), "deploy/holdfast.yaml").toString();
    assertThat(value(fill(Map.of(), "node", "--config", sample), "shard")).isEqualTo("main");
    assertThat(value(fill(Map.of(), "sentinel", "--config", sample), "bind"))
        .isEqualTo("10.0.0.11");
    assertThat(value(fill(Map.of(), "status", "--config", sample), "sentinels").toString())
        .endsWith("13:26379");
  }

  static Stream<Arguments> badFiles() {
    return Stream.of(
        arguments(
            "port: 1\nmax-memory: 1gb",
            ":2: unknown setting 'max-memory'; did you mean maxmemory?"),
        arguments(
            "node:\n  down-after: 1s",
            ":2: unknown setting 'down-after'; see holdfast node --help"),
        arguments(
            "nodes:\n  port: 1",
            ":2: port stands under 'nodes', which is not a verb; did you mean node?"),
        arguments(
            "\nmaxmemory: lots", ":2: maxmemory: 'lots' is not a size such as 512mb or 1.5gb"),
        arguments("port:\nshard: a", ":1: port: the value is missing"),
        arguments("port: 1\nPort: 2", ":2: port is set twice"),
        arguments("port:6379", ":1: expected lines of the form 'key: value'"),
        arguments("port: 1\n---\nport: 2", ":3: a second YAML document"),
        arguments("bind: &a x\nannounce: *a", ":2: expected a plain value"),
        arguments("port: 1\nshard: 'a\nbind: b", ":2: not valid YAML"),
        arguments("node:\n\tport: 1", ":2: not valid YAML"),
        arguments("password: hunter2", ":1: a secret is never a flag or a YAML value"));
  }

  @ParameterizedTest
  @MethodSource("badFiles")
  void aBadFileIsRefusedByLine(String text, String message) throws Exception {
    String file = file(text);
    Run run = Run.of("node", "--config", file);
    assertThat(run.failure()).startsWith(file + message).doesNotContain("hunter2");
    assertThat(run.status()).isEqualTo(Main.MISUSED);
  }

  @Test
  void anUnreadableFileIsNamed() throws Exception {
    Path wide = Files.writeString(dir.resolve("wide.yaml"), "port: 1", UTF_16);
    assertThat(Run.of("node", "--config", wide).failure())
        .isEqualTo(wide + ": the file is not UTF-8 text");
    assertThat(Run.of("node", "--config", dir.resolve("no")).failure()).contains("no such file");
  }

  @Test
  void aWrongCommandLineGetsOneLine() throws Exception {
    assertThat(Run.of("statsu").failure()).isEqualTo("unknown verb 'statsu'; did you mean status?");
    assertThat(Run.of("node", "--prot", 1).failure())
        .isEqualTo("unknown flag --prot; did you mean --port?");
    assertThat(Run.of("node", "--port", 70_000).failure())
        .isEqualTo("--port: '70000' is not a whole number from 1 to 65535");
    assertThat(Run.of("node", "--port", 0).failure())
        .isEqualTo("--port: 0 cannot turn a port off; with --tls-cert-file it speaks only TLS");
    assertThat(Run.of("failover").failure()).contains("SHARD");
    assertThat(Run.with(Map.of("HOLDFAST_DOWN_AFTER", "1000"), "sentinel").failure())
        .isEqualTo("HOLDFAST_DOWN_AFTER: '1000' is not a time with its unit, such as 500ms or 2s");
  }

  @Test
  void aSecretInAFlagIsRefusedAndNotRepeated() throws Exception {
    assertThat(Run.of("node", "--password=hunter2").failure())
        .contains("HOLDFAST_PASSWORD")
        .doesNotContain("hunter2");
    assertThat(Run.of("status", "--cluster-secret", "hunter2").failure())
        .contains("HOLDFAST_CLUSTER_SECRET")
        .doesNotContain("hunter2");
    assertThat(Run.of("import", "redis://:hunter2@localhost").failure())
        .contains("HOLDFAST_SOURCE_PASSWORD")
        .doesNotContain("hunter2");
  }

  @Test
  void aSecretInAVariableLosesItsNewlineAndIsNeverGarbled() {
    assertThat(Secrets.read("password", null, Map.of("HOLDFAST_PASSWORD", "päss\n")))
        .isEqualTo("päss");
    assertThatThrownBy(
            () -> Secrets.read("password", null, Map.of("HOLDFAST_PASSWORD", "p\uFFFDss")))
        .hasMessageContaining("UTF-8");
  }

  @Test
  void aSecretGivenTwiceMustAgree() throws Exception {
    String file = file("one\r\n");
    assertThat(
            Run.with(Map.of("HOLDFAST_PASSWORD", "two"), "status", "--password-file", file)
                .failure())
        .contains("different secrets");
    assertThat(Run.of("status", "--password-file", file("\n")).failure()).contains("on one line");
  }

  @Test
  void onlyAMisspeltVariableIsRemarkedOn() {
    fill(
        Map.of("HOLDFAST_MAX_MEMORY", "1gb", "HOLDFAST_PEERS", "x", "HOLDFAST_JAVA_OPTS", "-ea"),
        "node");
    assertThat(remarks.toString().strip())
        .isEqualTo("holdfast: ignoring HOLDFAST_MAX_MEMORY; did you mean HOLDFAST_MAXMEMORY?");
  }

  private CommandSpec fill(Map<String, String> environment, String... args) {
    var verb = Main.commandLine().parseArgs(args).subcommand();
    var writer = new PrintWriter(remarks, true);
    Settings.fill(verb, environment, new Terminal(writer, writer));
    return verb.commandSpec();
  }

  private static Object value(CommandSpec verb, String key) {
    return verb.findOption(key).getValue();
  }

  private static int port(CommandSpec verb) {
    return ((Port) value(verb, "port")).number();
  }

  private String file(String text) throws IOException {
    return Files.writeString(Files.createTempFile(dir, "holdfast", ".yaml"), text).toString();
  }
}
