package io.holdfast.node.memcached;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.HoldfastClient;
import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeasesTest {
  private static final Duration TTL = Duration.ofMinutes(1);
  private static final String MANY_ASKED = "(?s).*cmdstat_hf.lease:calls=\\d\\d.*";

  private final int port = Ports.free();
  private final AtomicLong millis = new AtomicLong(System.currentTimeMillis());

  @RegisterExtension
  final TestNode node = new TestNode(config -> config.memcachedPort(port).wallClock(millis::get));

  private ServerConnection resp;

  @BeforeEach
  void connect() {
    resp = node.connect();
  }

  @Test
  void oneCallerWinsAndTheOthersWaitForItsValue() {
    String token = win();

    assertThat(lease()).containsExactly("wait");
    assertThat(resp.call("HF.FILL", "k", "1", "wrong", 5000).asLong()).isZero();
    assertThat(resp.call("HF.FILL", "k", token, "v", 5000).asLong()).isOne();
    assertThat(lease()).containsExactly("hit", "v");
    assertThat(resp.call("PTTL", "k").asLong()).isEqualTo(5000);
  }

  @Test
  void aLeaseLastsAsLongAsItIsRenewed() {
    String token = win();
    assertThat(resp.call("HF.RENEW", "k", token, 9000).asLong()).isOne();
    millis.addAndGet(8000);
    assertThat(lease()).containsExactly("wait");

    millis.addAndGet(2000);
    String second = win();
    assertThat(resp.call("HF.RENEW", "k", token, 9000).asLong()).isZero();
    assertThat(resp.call("HF.RENEW", "k", second, 0).asLong()).isOne();
    assertThat(win()).isNotIn(token, second);
  }

  @Test
  void toOtherReadsAPlaceholderIsAMissingKey() {
    String token = win();

    assertThat(resp.call("GET", "k").isNil()).isTrue();
    assertThat(resp.call("RANDOMKEY").isNil()).isTrue();
    assertThat(resp.call("KEYS", "*").asList()).isEmpty();
    assertThat(resp.call("EXISTS", "k").asLong()).isZero();
    assertThat(resp.call("SCARD", "k").asLong()).isZero();
    assertThat(resp.call("HF.FILL", "k", token, "v", 5000).asLong()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"DEL k", "SET k v", "SETNX k v", "LPUSH k v", "PERSIST k", "FLUSHDB"})
  void anyWriteEndsALease(String write) {
    String token = win();
    resp.call((Object[]) write.split(" "));

    assertThat(resp.call("HF.FILL", "k", token, "late", 5000).asLong()).isZero();
  }

  @Test
  void memcachedAndRespClientsShareOneLease() throws IOException {
    try (Wire wire = new Wire(port)) {
      String token = win();
      assertThat(wire.say("mg k N30 c")).isEqualTo("HD c" + token + " Z\r\n");
      assertThat(wire.say("ms k 1 C" + token, "v", "md k I", "mg k v"))
          .isEqualTo("HD\r\nHD\r\nVA 1 X W\r\nv\r\n");
      assertThat(lease()).containsExactly("wait");

      wire.say("md k I");
      assertThat(win()).isNotEqualTo(token);
    }
  }

  @Test
  void manyCallersOfGetOrLoadShareOneLoad() throws Exception {
    AtomicInteger loads = new AtomicInteger();
    Function<String, String> loader =
        key -> {
          loads.incrementAndGet();
          TestShard.until(() -> resp.call("INFO", "commandstats").asText().matches(MANY_ASKED));
          return "loaded";
        };
    Callable<String> caller =
        () -> {
          try (var client = HoldfastClient.connect("holdfast://127.0.0.1:" + node.port())) {
            return client.getOrLoad("k", TTL, loader);
          }
        };
    try (var threads = Executors.newCachedThreadPool()) {
      List<Future<String>> values = threads.invokeAll(Collections.nCopies(4, caller));
      for (Future<String> value : values) {
        assertThat(value.get()).isEqualTo("loaded");
      }
    }
    assertThat(loads).hasValue(1);
  }

  @Test
  void aValueLoadedBeforeAnInvalidationIsNotCached() {
    try (var client = HoldfastClient.connect("holdfast://127.0.0.1:" + node.port())) {
      String value = client.getOrLoad("k", TTL, key -> "old " + resp.call("DEL", key).asLong());

      assertThat(value).isEqualTo("old 0");
      assertThat(client.getOrLoad("k", TTL, _ -> "new")).isEqualTo("new");
    }
  }

  private List<String> lease() {
    return resp.call("HF.LEASE", "k", 3000).asList().stream().map(Resp::asText).toList();
  }

  private String win() {
    List<String> answer = lease();
    assertThat(answer.getFirst()).isEqualTo("won");
    return answer.get(1);
  }
}
