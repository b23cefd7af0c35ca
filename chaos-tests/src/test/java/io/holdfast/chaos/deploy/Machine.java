package io.holdfast.chaos.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.rig.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A fresh Linux host with a JDK, made of namespaces: its own network, processes, {@code /etc},
 * {@code /opt} and {@code /var}. All that it runs and installs ends with it, or with the tests.
 */
final class Machine implements AutoCloseable {
  private static final String BOOT =
      """
      mkdir scratch && mount -t tmpfs tmpfs scratch && mkdir scratch/{etc,work,jdk}
      mount --bind "$1" scratch/jdk
      mount -t overlay overlay -o "lowerdir=/etc,upperdir=$PWD/scratch/etc,workdir=$PWD/scratch/work" /etc
      for place in /opt /usr/local/bin /var/lib /var/log; do mount -t tmpfs -o mode=755 tmpfs $place; done
      mkdir -p /opt/java/jdk /etc/systemd/system && mount --bind scratch/jdk /opt/java/jdk
      install systemctl /usr/local/bin
      ip link set lo up
      echo up
      read -r
      """;

  private final Path home;
  private final Process holder;
  private final long init;

  Machine(Path home) throws IOException {
    this.home = Files.createDirectories(home);
    try (var systemctl = Machine.class.getResourceAsStream("/deploy/systemctl")) {
      Files.copy(systemctl, home.resolve("systemctl"));
    }
    var words =
        new ArrayList<>(List.of("unshare --net --pid --mount-proc --kill-child".split(" ")));
    words.addAll(List.of("bash", "-ec", BOOT, "boot", System.getProperty("java.home")));
    holder = new ProcessBuilder(words).directory(home.toFile()).redirectErrorStream(true).start();
    assertThat(holder.inputReader(UTF_8).readLine()).isEqualTo("up");
    init = holder.children().findAny().orElseThrow().pid();
  }

  /** Makes this machine the network's switch, at an address of its own. */
  void switchAt(String address) {
    run(
        "ip link add lan type bridge; ip addr add %s/24 dev lan; ip link set lan up"
            .formatted(address));
  }

  void plugInto(Machine hub, String address) {
    String port = "port" + init;
    Shell.run(
        "ip link add %s netns %d type veth peer name eth0 netns %d"
            .formatted(port, hub.init, init));
    hub.run("ip link set %s master lan up".formatted(port));
    run("ip addr add %s/24 dev eth0; ip link set eth0 up".formatted(address));
  }

  /** Runs a script as root, in the machine's home. It must succeed. Returns what it printed. */
  String run(String script) {
    return await(command("bash", "-ec", "cd \"$0\"\n" + script, home.toString()));
  }

  ProcessBuilder command(String... words) {
    var builder = new ProcessBuilder("nsenter", "--target", "" + init, "--net", "--pid", "--mount");
    builder.command().addAll(List.of(words));
    builder.environment().clear();
    builder.environment().put("PATH", "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
    return builder;
  }

  private String await(ProcessBuilder command) {
    try {
      Path output = Files.createTempFile(home, "output", "");
      Process process = command.redirectErrorStream(true).redirectOutput(output.toFile()).start();
      boolean ended = process.onExit().completeOnTimeout(null, 6, MINUTES).join() != null;
      String printed = Files.readString(output);
      assertThat(ended ? process.exitValue() : -1)
          .as("%s%n%s", command.command(), printed)
          .isZero();
      return printed;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    holder.destroyForcibly().onExit().join();
  }
}
