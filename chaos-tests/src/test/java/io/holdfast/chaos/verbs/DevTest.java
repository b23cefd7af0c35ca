package io.holdfast.chaos.verbs;

import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.rig.Program;
import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Ports;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code holdfast dev}, driven by what it prints. */
class DevTest {
  private static final List<Integer> FIRST_PORTS =
      List.of(6379, 7379, 8379, 26_379, 27_379, 28_379);
  private static final String PID = "127\\.0\\.0\\.1:\\d+ +(\\d+) ";

  @TempDir Path temp;
  private final int offset = freeOffset();

  @Test
  void survivesKillingTheMasterAndLeavesNothingBehind() {
    try (Program dev = start("dev")) {
      try (ServerConnection master = connect(dev)) {
        IntStream.range(0, 100).forEach(n -> master.call("SET", n, n));
      }

      ProcessHandle.of(Long.parseLong(find(dev, "kill -9 (\\d+)").getFirst()))
          .orElseThrow()
          .destroyForcibly();

      patiently().until(() -> dev.output().contains("+switch-master"));
      int heir = Integer.parseInt(find(dev, "is now 127\\.0\\.0\\.1:(\\d+)").getFirst());
      patiently().untilAsserted(() -> assertThat(size(heir)).isEqualTo(100));
      patiently()
          .untilAsserted(
              () ->
                  assertThat(dev.output())
                      .containsSubsequence(
                          "killed by signal 9", "running again", "+reboot", "+in-sync"));

      assertThat(dev.stop()).isZero();
      assertThat(find(dev, PID)).hasSize(6).noneMatch(DevTest::isAlive);
      assertThat(find(dev, "\\(pid (\\d+)\\)")).hasSize(2).noneMatch(DevTest::isAlive);
      assertThat(Path.of(find(dev, "logs are in (\\S+)\\. ").getFirst())).doesNotExist();
    }
  }

  @Test
  void keepsItsDataInADirectoryAndItsChildrenEndWhenItIsKilled() {
    Object[] flags = {"--replicas", 1, "--dir", temp.resolve("data")};
    try (Program first = start("first", flags);
        ServerConnection master = connect(first)) {
      master.call("SET", "kept", "yes");
      assertThat(first.stop()).isZero();
    }
    try (Program second = start("second", flags);
        ServerConnection master = connect(second)) {
      assertThat(master.call("GET", "kept").asText()).isEqualTo("yes");

      second.kill();

      assertThat(find(second, PID)).hasSize(5);
      patiently().until(() -> find(second, PID).stream().noneMatch(DevTest::isAlive));
    }
  }

  @Test
  void namesAPortInUse() throws Exception {
    try (var taken = new ServerSocket(27_380 + offset, 1, InetAddress.getLoopbackAddress());
        Program dev = start("dev")) {
      assertThat(dev.exit()).isEqualTo(1);
      assertThat(dev.output())
          .hasLineCount(1)
          .contains("port " + taken.getLocalPort() + " is in use", "--port-offset");
    }
  }

  private Program start(String name, Object... flags) {
    List<?> words =
        Stream.concat(Stream.of("dev", "--port-offset", offset), Stream.of(flags)).toList();
    return new Program(temp.resolve(name + ".log"), Map.of(), words);
  }

  /** To the address that it suggests trying. */
  private static ServerConnection connect(Program dev) {
    patiently().untilAsserted(() -> assertThat(dev.output()).contains("Ctrl-C"));
    return ServerConnection.open(
        "127.0.0.1", Integer.parseInt(find(dev, "-p (\\d+) set").getFirst()));
  }

  private static long size(int port) {
    try (ServerConnection node = ServerConnection.open("127.0.0.1", port)) {
      return node.call("DBSIZE").asLong();
    }
  }

  private static List<String> find(Program dev, String regex) {
    return Pattern.compile(regex)
        .matcher(dev.output())
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  /** An orphan that has ended stays listed until init reaps it, but has no command. */
  private static boolean isAlive(String pid) {
    return ProcessHandle.of(Long.parseLong(pid))
        .flatMap(process -> process.info().command())
        .isPresent();
  }

  private static int freeOffset() {
    return ThreadLocalRandom.current()
        .ints(100, 100, 900)
        .filter(
            offset ->
                FIRST_PORTS.stream()
                    .allMatch(
                        first ->
                            IntStream.range(0, 3).allMatch(n -> Ports.isFree(first + offset + n))))
        .findFirst()
        .orElseThrow();
  }
}
