package io.holdfast.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.protocol.resp.Resp;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Codecs, scripts, batches and subscriptions, against a real Valkey server. */
@Tag("peer")
class ValkeyCommandsTest extends Fixture {

  record User(String name, int age) {}

  private Valkey server;
  private HoldfastClient<String> c;

  @BeforeEach
  void start(@TempDir Path directory) throws Exception {
    server = open(new Valkey(directory));
    c = connect(server.address);
  }

  @Test
  void aNearCacheIsRefused() {
    assertThatThrownBy(() -> c.withNearCache(1 << 20))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContaining("needs Holdfast");
  }

  @Test
  void codecsAndLargeValues() {
    HoldfastClient<User> users = c.withCodec(Codec.json(User.class));
    users.set("u", new User("Ada", 36));
    assertThat(users.async().get("u").join()).isEqualTo(new User("Ada", 36));
    byte[] large = new byte[40 << 20];
    new Random(1).nextBytes(large);
    c.withCodec(Codec.BYTES).set("u", large);
    assertThat(c.withCodec(Codec.BYTES).get("u")).isEqualTo(large);
    assertThatThrownBy(() -> users.get("u")).hasMessageContaining("not a JSON");
  }

  @Test
  void scriptsSurviveAFlush() {
    Script add = Script.of("return redis.call('INCRBY', KEYS[1], ARGV[1])");
    for (long sum = 2; sum <= 20; sum += 2) {
      assertThat(c.eval(add, List.of("n"), 2).asLong()).isEqualTo(sum);
      if (sum % 8 == 0) {
        server.call("SCRIPT", "FLUSH");
      }
    }
    assertThat(c.eval(Script.readOnly("return 'hi'"), List.of()).asText()).isEqualTo("hi");
    assertThat(server.call("INFO", "commandstats").asText()).contains("cmdstat_evalsha:");
  }

  @Test
  void pipelinesAndTransactions() {
    Pipeline<String> pipeline = c.pipeline();
    CompletableFuture<Long> last = null;
    for (int i = 0; i < 200_000; i++) {
      last = pipeline.incr("n");
    }
    pipeline.execute();
    assertThat(last).isCompletedWithValue(200_000L);

    try (Transaction<String> raced = c.transaction("n")) {
      CompletableFuture<Long> result = raced.incr("n");
      c.set("n", "0");
      assertThat(raced.execute()).isFalse();
      assertThat(result).isCancelled();
    }
    try (Transaction<String> calm = c.transaction("n")) {
      CompletableFuture<Long> result = calm.incr("n");
      CompletableFuture<Resp> scripted = calm.eval(Script.of("return 7"), List.of());
      assertThat(calm.execute()).isTrue();
      assertThat(result.join() + scripted.join().asLong()).isEqualTo(8);
    }
    Transaction<String> faulty = c.transaction();
    CompletableFuture<Long> sound = faulty.incr("n");
    var unused = faulty.call("GET");
    assertThatThrownBy(faulty::execute).hasMessageContaining("wrong number of arguments");
    assertThat(sound).isCompletedExceptionally();
    assertThat(c.get("n")).isEqualTo("1");
  }

  @Test
  void subscriptionsAreRestoredAndEnd() {
    List<String> heard = new CopyOnWriteArrayList<>();
    Subscription plain = c.subscribe("news", heard::add);
    Subscription pattern = c.psubscribe("n*", (channel, message) -> heard.add(channel + message));
    assertThat(c.publish("news", "1")).isEqualTo(2);
    until(() -> heard.size() == 2);
    server.call("CLIENT", "KILL", "TYPE", "pubsub");
    until(
        () ->
            server.call("PUBSUB", "NUMPAT").asLong() == 1
                && !server.call("PUBSUB", "CHANNELS").asList().isEmpty());
    plain.close();
    c.publish("news", "2");
    until(() -> heard.size() == 3);
    assertThat(heard).containsExactly("1", "news1", "news2");
    pattern.close();
    until(() -> c.publish("news", "3") == 0);
  }
}
