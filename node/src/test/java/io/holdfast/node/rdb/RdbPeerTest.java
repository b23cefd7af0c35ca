package io.holdfast.node.rdb;

import static io.holdfast.node.rdb.Samples.slice;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.differential.Peer;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Real servers take what the writers make, and give the same data back in their own encodings. */
@Tag("peer")
@ParameterizedClass
@CsvSource({
  "redis72, redis-server, VALKEY, false",
  "redis, redis-server, REDIS, true",
  "valkey, valkey-server, REDIS, false",
  "valkey, valkey-server, VALKEY, true"
})
record RdbPeerTest(String folder, String program, Dialect dialect, boolean ownDialect) {
  @Test
  void loadsAFile(@TempDir Path dir) throws IOException {
    Path file = dir.resolve("dump.rdb");
    Transcript written =
        Transcript.ofFile(Samples.write(file, dialect, out -> Samples.everything(out, ownDialect)));

    try (Peer peer = new Peer(folder, program, dir);
        ServerConnection server = peer.connect()) {
      Awaitility.await().until(() -> !(server.tryCall("DBSIZE") instanceof Resp.Err));
      assertThat(server.call("FCALL", "one", 0).asLong()).isEqualTo(1);
      // Walking backwards relies on the sizes that end each element.
      assertThat(server.call("XREVRANGE", "stream", "+", "-").asList().reversed())
          .hasSize(301)
          .isEqualTo(server.call("XRANGE", "stream", "-", "+").asList());
      server.call("SAVE");
    }

    Transcript saved = Transcript.ofFile(Files.readAllBytes(file));
    assertThat(saved.aux).containsKey("redis-bits");
    assertThat(saved.values).isEqualTo(written.values);
    assertThat(saved.consumerTimes).isEqualTo(written.consumerTimes);
  }

  @Test
  void aDisputedSizeIsReadInEitherFormAndRestoredOrRefused(@TempDir Path dir) throws IOException {
    try (Peer peer = new Peer(folder, program, dir);
        ServerConnection server = peer.connect()) {
      for (int length : new int[] {16_378, 2_097_146}) {
        byte[] payload = Samples.dump(dialect, Samples.disputedStream(length));
        server.call("FLUSHALL");
        server.call("XADD", "theirs", "1-1", "a", "v".repeat(length));
        assertThat(Transcript.ofPayload(server.call("DUMP", "theirs").asBytes()))
            .isEqualTo(Transcript.ofPayload(payload));

        Resp reply = server.tryCall("RESTORE", "ours", 0, payload);
        if (ownDialect) {
          assertThat(server.call("XREVRANGE", "ours", "+", "-"))
              .isEqualTo(server.call("XRANGE", "theirs", "-", "+"));
        } else {
          assertThat(reply)
              .isEqualTo(new Resp.Err("ERR DUMP payload version or checksum are wrong"));
        }
      }
    }
  }

  @Test
  void restoresPayloads(@TempDir Path dir) throws IOException {
    try (Peer peer = new Peer(folder, program, dir);
        ServerConnection server = peer.connect()) {
      server.call("ACL", "SETUSER", "default", "sanitize-payload");
      Samples.values(ownDialect)
          .forEach(
              (key, value) -> {
                byte[] payload = Samples.dump(dialect, value);
                server.call("RESTORE", key, 0, payload);
                assertThat(Transcript.ofPayload(server.call("DUMP", key).asBytes()))
                    .isEqualTo(Transcript.ofPayload(payload));
              });

      server.call(
          "FUNCTION",
          "RESTORE",
          Samples.dump(dialect, out -> out.function(slice(Samples.LIBRARY))));
      Slice functions = Slice.of(server.call("FUNCTION", "DUMP").asBytes());
      assertThat(DumpPayload.open(functions, 1000).functions())
          .containsExactly(Samples.LIBRARY.getBytes(US_ASCII));
    }
  }
}
