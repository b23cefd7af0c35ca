package io.holdfast.node.memcached;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.node.TestNode;
import io.holdfast.node.memcached.Wire.Frame;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.Objects;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Holds the port to memcached's own behaviour. Try other runs with -Dseed and -Drounds. */
@Tag("peer")
class MemcachedPeerTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int ROUNDS = Integer.getInteger("rounds", 3000);

  private final int port = Ports.free();

  @RegisterExtension final TestNode node = new TestNode(config -> config.memcachedPort(port));

  @Test
  void memccapablePassesEveryTest() throws Exception {
    Process check =
        new ProcessBuilder("memccapable", "-h", "127.0.0.1", "-p", "" + port, "-t", "30")
            .redirectErrorStream(true)
            .start();
    String output = new String(check.getInputStream().readAllBytes(), UTF_8);

    assertThat(output).contains("All tests passed");
    assertThat(check.waitFor()).isZero();
  }

  @Test
  void answersAsMemcachedDoesInAllThreeProtocols() throws IOException {
    int peerPort = Ports.free();
    // With more threads, whether it counts in place and so keeps an item's marks is a race.
    String line = "memcached -l 127.0.0.1 -u nobody -t 1 -o no_lru_maintainer -p " + peerPort;
    Process memcached =
        new ProcessBuilder(line.split(" "))
            .redirectErrorStream(true)
            .redirectOutput(Redirect.DISCARD)
            .start();
    try (Subject theirs =
            await().ignoreExceptions().until(() -> new Subject(peerPort), Objects::nonNull);
        Subject ours = new Subject(port)) {
      Script script = new Script(SEED);
      for (int round = 0; round < ROUNDS; round++) {
        String key = script.key();
        compare(ours, theirs, key, script.text(key), round);
        key = script.metaKey();
        compare(ours, theirs, key, script.meta(key), round);
        key = script.key();
        Frame frame = script.binary(key);
        assertThat(ours.ask(key, frame))
            .as("seed %s, round %s: %.200s", SEED, round, frame)
            .isEqualTo(theirs.ask(key, frame));
      }
    } finally {
      memcached.destroyForcibly().onExit().join();
    }
  }

  private static void compare(Subject ours, Subject theirs, String key, String request, int round)
      throws IOException {
    assertThat(ours.say(key, request))
        .as("seed %s, round %s: %.200s", SEED, round, request)
        .isEqualTo(theirs.say(key, request));
  }
}
