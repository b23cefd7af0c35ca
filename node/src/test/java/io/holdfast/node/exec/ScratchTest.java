package io.holdfast.node.exec;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.TestShard;
import io.holdfast.node.store.Store;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SORT and the set operations count their working memory against {@code maxmemory}. */
class ScratchTest {
  private static final int MEMORY = 48 << 20;
  private static final String PADDING = "x".repeat(32_000);

  @RegisterExtension final TestNode node = new TestNode(c -> c.maxMemory(MEMORY));

  private ServerConnection client;
  private Store store;

  @BeforeEach
  void connect() {
    client = node.connect();
    store = node.node().engine().store();
  }

  @AfterEach
  void nothingStaysCharged() {
    client.call("FLUSHALL");
    TestShard.until(() -> store.pool().used() < 1 << 20);
  }

  @ParameterizedTest
  @CsvSource({"SORT set ALPHA", "SUNION set none", "SINTER set set", "SDIFF set none"})
  void aFullCacheMakesRoomAndAnswersWhole(String command) {
    fillAround(400);
    long before = store.pool().used();

    assertThat(client.call((Object[]) command.split(" ", -1)).asList()).hasSize(400);

    assertThat(before - store.pool().used()).isBetween(4L << 20, 9L << 20);
  }

  @Test
  void aJobThatWouldEvictOverAQuarterIsRefused() {
    fillAround(800);
    client.call("SET", "target", "kept");

    assertThat(client.tryCall("SUNIONSTORE", "target", "set").toString()).contains("OOM");

    assertThat(client.call("GET", "target").asText()).isEqualTo("kept");
    assertThat(store.pool().used()).isGreaterThan(MEMORY * 2L / 3);
  }

  /** Fills memory to the brim, short of evicting the set. */
  private void fillAround(int members) {
    for (int i = 0; i < members; i++) {
      client.call("SADD", "set", i + PADDING);
    }
    for (int i = 0; store.pool().used() < MEMORY - (256 << 10); i++) {
      client.call("SET", "filler" + i, PADDING);
    }
  }
}
