package io.holdfast.node.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Snapshots with no log after them, on a real disk, and the way from one level to another. */
class PersistenceTest {
  @TempDir Path dir;
  private Durability level = Durability.MEMORY;

  @Test
  void aCleanStopKeepsEveryKey() throws IOException {
    Resp[] before = new Resp[1];
    run(
        client -> {
          client.pipeline(IntStream.range(0, 5000).mapToObj(i -> List.of("SET", i, i)).toList());
          client.call("SET", "large", "abcdefg".repeat(500_000), "EX", 1000);
          client.call("SELECT", 9);
          client.call("RPUSH", "list", "a", "b");
          before[0] = digest(client);
        });
    run(client -> assertThat(digest(client)).isEqualTo(before[0]));
    assertThat(before[0].asList().getFirst().asLong()).isEqualTo(5002);
  }

  @Test
  void stringsOnEitherSideOfEveryLimitOfTheirStoredFormSurvive() throws IOException {
    int[] lengths = {0, 1, 254, 255, 16_383, 16_384, 16_385, 65_536};
    Resp[] before = new Resp[1];
    run(
        client -> {
          for (int db = 0; db < 2 * lengths.length; db++) {
            client.call("SELECT", db);
            for (int length : lengths) {
              client.call("SET", "k".repeat(length), "v".repeat(lengths[db / 2]));
              if (db % 2 == 1) {
                client.call("EXPIRE", "k".repeat(length), 1000);
              }
            }
          }
          before[0] = digest(client);
        });
    run(client -> assertThat(digest(client)).isEqualTo(before[0]));
    assertThat(before[0].asList().getFirst().asLong()).isEqualTo(128);
  }

  @Test
  void theDigestSeesEachKindOfDifference() throws IOException {
    List<List<?>> changes =
        List.of(
            List.of("SET", "k", "a"),
            List.of("SET", "k", "b"),
            List.of("EXPIRE", "k", 1000),
            List.of("MOVE", "k", 1),
            List.of("RPUSH", "list", "a", "b"),
            List.of("LMOVE", "list", "list", "LEFT", "RIGHT"),
            List.of("RENAME", "list", "other"));
    run(
        client ->
            assertThat(
                    changes.stream()
                        .map(change -> client.call(change.toArray()))
                        .map(_ -> digest(client)))
                .doesNotHaveDuplicates());
  }

  @Test
  void aShutdownSnapshotIsNotLoadedAfterALaterRunThatDidNotSave() throws IOException {
    run(client -> client.call("SET", "k", "old"));
    runWithoutSaving(client -> client.call("DEL", "k"));
    run(client -> assertThat(client.call("DBSIZE").asLong()).isZero());
    assertThat(dir).isDirectoryContaining("glob:**/aside-*-snapshot");
  }

  @Test
  void aLogIsNotLoadedAfterALaterRunThatKeptNone() throws IOException {
    level = Durability.LOG;
    run(client -> client.call("SET", "k", "old"));
    level = Durability.MEMORY;
    runWithoutSaving(client -> assertThat(client.call("DEL", "k").asLong()).isEqualTo(1));
    level = Durability.LOG;

    run(client -> assertThat(client.call("DBSIZE").asLong()).isZero());
  }

  @Test
  void aSaveOutlivesACleanRestartAndACrash() throws IOException {
    run(client -> client.pipeline(List.of(List.of("SET", "k", "saved"), List.of("SAVE"))));
    runWithoutSaving(client -> client.call("PING"));

    run(client -> assertThat(client.call("GET", "k").asText()).isEqualTo("saved"));
  }

  /** The file was written by the first release. The log continues it, without writing it again. */
  @Test
  void aSnapshotOfVersion1Opens() throws IOException {
    Path released = Path.of("src/test/resources/snapshot-version-1");
    Files.copy(released, dir.resolve("snapshot"));
    level = Durability.LOG;
    runWithoutSaving(client -> client.call("RPUSH", "list", "c"));

    run(
        client -> {
          assertThat(client.call("GET", "string").asText()).isEqualTo("value");
          assertThat(client.call("HGET", "hash", "field").asText()).isEqualTo("value");
          assertThat(client.call("LLEN", "list").asLong()).isEqualTo(3);
        });
    assertThat(dir.resolve("snapshot")).hasSameBinaryContentAs(released);
  }

  @Test
  void aSnapshotThatWasAskedForIsLoadedAndAnnouncedAsOutdated() throws IOException {
    runWithoutSaving(
        client -> {
          client.call("SET", "k", "saved");
          client.call("SAVE");
          client.call("SET", "k", "later");
        });
    try (Node node = start();
        ServerConnection client = ServerConnection.open("127.0.0.1", node.port())) {
      assertThat(client.call("GET", "k").asText()).isEqualTo("saved");
      assertThat(client.call("INFO", "persistence").asText()).contains("outdated_snapshot:1");
    }
  }

  @Test
  void aDamagedSnapshotIsRefusedByNameAndLeftInPlace() throws IOException {
    run(client -> client.call("SET", "k", "v".repeat(100)));
    Path file = dir.resolve("snapshot");
    byte[] whole = Files.readAllBytes(file);
    for (int at = 0; at < whole.length; at += 29) {
      byte[] flipped = whole.clone();
      flipped[at] ^= 4;
      for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, at))) {
        Files.write(file, damaged);
        assertThatThrownBy(this::start)
            .isInstanceOf(IOException.class)
            .hasMessageContaining("snapshot");
        assertThat(file).hasBinaryContent(damaged);
      }
    }
    Files.write(file, whole);
    run(client -> assertThat(client.call("STRLEN", "k").asLong()).isEqualTo(100));
  }

  private static Resp digest(ServerConnection client) {
    long mark = client.call("HF.VERIFY").asLong();
    return await().until(() -> client.call("HF.DIGEST", mark), reply -> !reply.isNil());
  }

  private Node start() throws IOException {
    return Node.start(NodeConfig.in(dir).threads(2).durability(level).build());
  }

  private void run(Consumer<ServerConnection> work) throws IOException {
    try (Node node = start();
        ServerConnection client = ServerConnection.open("127.0.0.1", node.port())) {
      work.accept(client);
    }
  }

  private void runWithoutSaving(Consumer<ServerConnection> work) throws IOException {
    try (Node node = start();
        ServerConnection client = ServerConnection.open("127.0.0.1", node.port())) {
      work.accept(client);
      client.send("SHUTDOWN", "NOSAVE");
      node.stopped().join();
    }
  }
}
