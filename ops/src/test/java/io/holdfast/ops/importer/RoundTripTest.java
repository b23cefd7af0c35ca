package io.holdfast.ops.importer;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.ops.admin.Info;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a real server saved goes into two shards, out again, and into a new server of its kind. */
class RoundTripTest extends WithPeers {
  @ParameterizedTest
  @CsvSource({
    "redis72/bin/redis-server, false, redis, REDIS0011",
    "redis/bin/redis-server, true, redis, REDIS0012",
    "valkey/bin/valkey-server, true, valkey, VALKEY080"
  })
  void everyReplyStaysTheSame(String program, boolean fieldTtls, String dialect, String header)
      throws Exception {
    startCluster("a", "b");
    Peer original = peer(program, "appendonly yes", "appendfsync always");
    original.client.call("SET", "in the base", 1);
    original.client.call("BGREWRITEAOF");
    patiently().until(() -> Info.of(original.client).number("aof_rewrite_in_progress") == 0);
    List<List<Object>> reads = original.fill(fieldTtls);
    original.client.call("SAVE");

    for (String file : List.of("appendonlydir", "dump.rdb")) {
      target.call("FLUSHALL");
      target.call("FUNCTION", "FLUSH");
      succeed("import", original.dir.resolve(file));
      assertSameReplies(reads, original.client, target);
      succeed("import", original.url(), "--compare");
    }

    Path exported = Files.createDirectories(freshDirectory()).resolve("dump.rdb");
    succeed("export", exported, "--for", dialect);
    assertThat(Files.readAllBytes(exported)).startsWith(header.getBytes(US_ASCII));
    assertSameReplies(reads, original.client, peer(program).client);
  }
}
