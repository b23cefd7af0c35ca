package io.holdfast.node.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.TestShard;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Installs the client into a scratch Maven repository, builds examples/java-client against it
 * outside the checkout, and runs the examples on JDK 17.
 */
@Tag("peer")
class ClientExamplesTest {
  private static final Path ROOT = Path.of(System.getProperty("holdfast.root"));
  private static final Path HOME = Path.of(System.getProperty("user.home"));
  private static final String COPY_DEPENDENCIES =
      "org.apache.maven.plugins:maven-dependency-plugin:3.9.0:copy-dependencies";

  private record Run(Process process, Path log) {
    String output() throws IOException {
      return Files.readString(log);
    }

    String success() throws IOException, InterruptedException {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as(output()).isTrue();
      assertThat(process.exitValue()).as(output()).isZero();
      return output();
    }
  }

  private final List<Run> runs = new ArrayList<>();
  private final List<Path> links = new ArrayList<>();
  @TempDir Path temp;

  @AfterEach
  void tidy() throws IOException {
    runs.forEach(run -> run.process().destroyForcibly());
    for (Path link : links) {
      Files.delete(link); // JUnit would warn of each.
    }
  }

  @Test
  void theGuidesExamplesRunOnJava17() throws Exception {
    Path library = copySources(ROOT, "library");
    Path project = copySources(ROOT.resolve("examples/java-client"), "project");
    String repository = "-Dmaven.repo.local=" + scratchRepository();
    Path jdk = Path.of(System.getProperty("java.home"));
    maven(library, jdk, repository, "install", "-pl=cluster-client", "-am", "-Dmaven.test.skip");
    maven(project, jdk17(), repository, "compile", COPY_DEPENDENCIES);

    try (var cluster = new TestShard(temp.resolve("cluster"))) {
      cluster.add("first");
      cluster.add("second");
      assertThat(example(project, "Connecting", cluster).success())
          .containsSubsequence("hello", "visit 1", "Ada has -10");
      assertThat(example(project, "CacheAside", cluster).success().lines())
          .containsSequence(
              "reading user 1 from the database",
              "User[id=1, name=Ada]",
              "User[id=1, name=Ada]",
              "reading user 1 from the database",
              "User[id=1, name=Ada Lovelace]",
              "User[id=1, name=Ada Lovelace]");
      Run listener = example(project, "FailoverEvents", cluster);
      TestShard.until(() -> listener.output().contains("waiting for a failover"));
      try (var client = Clients.connect(cluster)) {
        Clients.failOver(cluster, client);
      }
      assertThat(listener.success()).contains("main is now served by");
    }
  }

  /** Copies the build files of a project and its modules, and the sources that the client needs. */
  private Path copySources(Path from, String name) throws IOException {
    Path to = temp.resolve(name);
    List<Path> files = new ArrayList<>(List.of(from.resolve("pom.xml")));
    children(from).forEach(module -> files.add(module.resolve("pom.xml")));
    for (String sources : List.of("src", "protocol/src", "cluster-client/src")) {
      if (Files.exists(from.resolve(sources))) {
        try (Stream<Path> tree = Files.walk(from.resolve(sources))) {
          tree.forEach(files::add);
        }
      }
    }
    for (Path file : files.stream().filter(Files::isRegularFile).toList()) {
      Path copy = to.resolve(from.relativize(file));
      Files.createDirectories(copy.getParent());
      Files.copy(file, copy);
    }
    return to;
  }

  /** Links to all that the user's repository has downloaded, but keeps Holdfast's group apart. */
  private Path scratchRepository() throws IOException {
    Path shared = HOME.resolve(".m2/repository");
    Path scratch = temp.resolve("repository");
    Files.createDirectories(scratch.resolve("io/holdfast"));
    for (Path parent : List.of(shared, shared.resolve("io"))) {
      for (Path group : children(parent)) {
        Path link = scratch.resolve(shared.relativize(group));
        if (!Files.exists(link)) {
          links.add(Files.createSymbolicLink(link, group));
        }
      }
    }
    return scratch;
  }

  private static Path jdk17() throws IOException {
    String peers = System.getenv().getOrDefault("HOLDFAST_PEERS", HOME + "/.cache/holdfast-peers");
    return Stream.concat(
            Stream.of(Path.of(peers, "jdk17/lib/jvm")),
            children(Path.of("/usr/lib/jvm")).stream()
                .filter(home -> home.getFileName().toString().contains("17")))
        .filter(home -> Files.exists(home.resolve("bin/javac")))
        .findFirst()
        .orElseThrow(() -> new AssertionError("no JDK 17; .ci/run installs one"));
  }

  private static List<Path> children(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> children = Files.list(directory)) {
      return children.toList();
    }
  }

  private void maven(Path project, Path jdk, String... arguments) throws Exception {
    var builder = new ProcessBuilder("mvn", "-B", "-q");
    builder.command().addAll(List.of(arguments));
    builder.environment().put("JAVA_HOME", jdk.toString());
    builder.environment().put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    start(builder, project).success();
  }

  private Run example(Path project, String name, TestShard cluster) throws IOException {
    return start(
        new ProcessBuilder(
            jdk17().resolve("bin/java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            "target/classes" + File.pathSeparator + "target/dependency/*",
            "example." + name,
            cluster.sentinelAddress().toString()),
        project);
  }

  private Run start(ProcessBuilder builder, Path directory) throws IOException {
    Path log = temp.resolve(runs.size() + ".log");
    builder.directory(directory.toFile()).redirectErrorStream(true).redirectOutput(log.toFile());
    runs.add(new Run(builder.start(), log));
    return runs.getLast();
  }
}
