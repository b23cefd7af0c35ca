package io.holdfast.node.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the same scripts on Holdfast and Redis 7.2, and compares their results and errors. */
@Tag("peer")
class ScriptsTest {
  @RegisterExtension final TestNode node = new TestNode();

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void answerAsInRedis(int protocol, @TempDir Path dir) throws IOException {
    try (Peer peer = new Peer("redis72", "redis-server", dir);
        ServerConnection redis = peer.connect()) {
      ServerConnection holdfast = node.connect();
      redis.call("HELLO", protocol);
      holdfast.call("HELLO", protocol);
      SoftAssertions softly = new SoftAssertions();
      for (String script : scripts()) {
        Object[] command = {"EVAL", script, 1, "k", "a", 7};
        softly
            .assertThat(holdfast.tryCall(command))
            .as("%s", script)
            .isEqualTo(redis.tryCall(command));
      }
      softly.assertAll();
    }
  }

  private static List<String> scripts() throws IOException {
    try (InputStream file = ScriptsTest.class.getResourceAsStream("/scripts/as-in-redis.txt")) {
      return new String(file.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.startsWith("--"))
          .map(line -> line.replace('¶', '\n'))
          .toList();
    }
  }
}
