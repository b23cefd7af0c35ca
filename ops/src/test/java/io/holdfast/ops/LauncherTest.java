package io.holdfast.ops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real script, with a {@code java} that prints its pid and arguments and a counting Maven. */
class LauncherTest {
  @TempDir Path temp;
  private Path checkout;
  private Path builds;
  private Path trainings;

  @BeforeEach
  void layOut() throws IOException {
    temp = temp.toRealPath();
    checkout = temp.resolve("a checkout");
    builds = temp.resolve("builds");
    trainings = temp.resolve("trainings");
    install(checkout.resolve("holdfast"));
    write(checkout.resolve("ops/pom.xml"), "");
    write(checkout.resolve("node/src/main/A.java"), "");
    write(temp.resolve("jdk/release"), "JAVA_VERSION=\"25.0.1\"\n");
    write(
        temp.resolve("jdk/bin/java"),
        """
        #!/bin/sh
        printf '%%s\\n' $$ "$@"
        for flag; do case $flag in -XX:AOTCacheOutput=*)
          echo training >>'%s'; sleep 0.05
          [ -z "$UNTRAINABLE" ] && echo cache >"${flag#*=}"; exit
        esac; done
        """
            .formatted(trainings));
    write(
        temp.resolve("bin/mvn"),
        """
        #!/bin/sh
        echo chatter; echo build >>'%s'; sleep 0.2
        [ -z "$BROKEN" ] && mkdir -p ops/target/lib && touch ops/target/lib/holdfast.jar
        """
            .formatted(builds));
  }

  @Test
  void launchersStartedTogetherBuildOnceAndBecomeTheJvm() throws Exception {
    List<Process> launchers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      launchers.add(start(checkout.resolve("holdfast"), Map.of(), "node", "two words"));
    }
    for (Process launcher : launchers) {
      assertThat(output(launcher))
          .startsWith("" + launcher.pid())
          .endsWith(Main.class.getName(), "node", "two words")
          .contains("-XX:AOTCache=" + checkout.resolve("ops/target/lib/holdfast-jdk25.0.1.aot"))
          .doesNotContain("chatter");
    }
    assertThat(Files.readAllLines(builds)).hasSize(1);
    assertThat(Files.readAllLines(trainings)).hasSize(1);
  }

  @Test
  void aFailedTrainingIsRepeatedOnlyWhenAskedFor() throws Exception {
    Path launcher = checkout.resolve("holdfast");
    assertThat(output(start(launcher, Map.of("UNTRAINABLE", "1"))))
        .noneMatch(LauncherTest::isCache);
    assertThat(output(start(launcher, Map.of()))).noneMatch(LauncherTest::isCache);
    assertThat(Files.readAllLines(trainings)).hasSize(1);

    assertThat(start(launcher, Map.of("UNTRAINABLE", "1"), "--train").waitFor()).isEqualTo(1);
    assertThat(output(start(launcher, Map.of(), "--train"))).isEmpty();

    assertThat(output(start(launcher, Map.of()))).anyMatch(LauncherTest::isCache);
    assertThat(output(start(launcher, Map.of("HOLDFAST_JAVA_OPTS", "-XX:+UseZGC"))))
        .noneMatch(LauncherTest::isCache);
  }

  @Test
  void aChangedSourceIsBuiltAndABrokenOneStopsTheRun() throws Exception {
    output(start(checkout.resolve("holdfast"), Map.of()));
    Files.setLastModifiedTime(
        checkout.resolve("node/src/main/A.java"), FileTime.from(Instant.now().plusSeconds(5)));

    Process broken = start(checkout.resolve("holdfast"), Map.of("BROKEN", "1"));

    assertThat(broken.waitFor()).isEqualTo(1);
    assertThat(broken.getInputStream()).isEmpty();
    assertThat(broken.getErrorStream()).asString(UTF_8).contains("the build failed");
    assertThat(Files.readAllLines(builds)).hasSize(2);
  }

  @Test
  void anInstalledCopyFindsItsLibrariesThroughALink() throws Exception {
    install(temp.resolve("opt/bin/holdfast"));
    write(temp.resolve("opt/lib/holdfast.jar"), "");
    Path link =
        Files.createSymbolicLink(temp.resolve("bin/holdfast"), temp.resolve("opt/bin/holdfast"));

    List<String> words = output(start(link, Map.of("HOLDFAST_JAVA_OPTS", "-XX:+UseZGC -Xmx2g")));

    assertThat(words)
        .containsSequence(
            "-XX:+UseZGC", "-Xmx2g", "-cp", temp.resolve("opt/lib/holdfast.jar").toString())
        .doesNotContain("-XX:+UseSerialGC");
    assertThat(builds).doesNotExist();
    assertThat(trainings).doesNotExist();
  }

  private Process start(Path launcher, Map<String, String> environment, String... args)
      throws IOException {
    var builder = new ProcessBuilder(launcher.toString());
    builder.command().addAll(List.of(args));
    builder.environment().clear();
    builder.environment().put("PATH", temp.resolve("bin") + ":" + System.getenv("PATH"));
    builder.environment().put("JAVA_HOME", temp.resolve("jdk").toString());
    builder.environment().putAll(environment);
    return builder.start();
  }

  private static List<String> output(Process process) throws Exception {
    List<String> lines = process.inputReader(UTF_8).readAllLines();
    assertThat(process.waitFor()).isZero();
    return lines;
  }

  private static boolean isCache(String word) {
    return word.startsWith("-XX:AOTCache=");
  }

  private static void install(Path path) throws IOException {
    write(path, Files.readString(Path.of(System.getProperty("holdfast.root"), "holdfast")));
  }

  private static void write(Path path, String text) throws IOException {
    Files.createDirectories(path.getParent());
    Files.setPosixFilePermissions(
        Files.writeString(path, text), PosixFilePermissions.fromString("rwx------"));
  }
}
