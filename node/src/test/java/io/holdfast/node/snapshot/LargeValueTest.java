package io.holdfast.node.snapshot;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.server.Workers;
import io.holdfast.protocol.resp.Resp;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A large value that changes during a snapshot, whose stream moves only when the test takes it. */
class LargeValueTest {
  private static final int ELEMENTS = 3000;
  private static final String ELEMENT = "v".repeat(4000);
  private static final long VALUE_BYTES = (long) ELEMENTS * ELEMENT.length();

  /** Where the walk rests, and a little. */
  private static final long MOST_QUEUED = 3 << 19;

  @RegisterExtension final TestNode node = new TestNode();
  private Engine engine;
  private Workers workers;
  private ServerConnection client;
  private SnapshotQueue stream;
  private long taken;
  private boolean tookChange;

  @BeforeEach
  void connect() {
    engine = node.node().engine();
    workers = new Workers(engine, 1, (_, cause) -> cause.printStackTrace());
    client = node.connect();
  }

  @AfterEach
  void close() {
    stream.close();
    until(() -> !engine.store().hasSnapshots());
    workers.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "'hset', 'big', i, v | HSET big 1 changed",
        "'rpush', 'big', v | LSET big -1 changed",
        "'sadd', 'big', i .. v | SADD big changed",
        "'zadd', 'big', i, i .. v | ZADD big 1e9 changed",
        "'append', 'big', v | SETRANGE big 0 changed",
        "'rpush', 'big', v | DEL other big",
        "'rpush', 'big', v | SELECT 1; SET big changed; COPY big big DB 0 REPLACE",
        "'rpush', 'big', v | MULTI; INCR other; RPUSH big changed; EXEC",
        "'rpush', 'big', v | EVAL redis.call('rpush',KEYS[1],'changed') 1 big",
      })
  void onlyItsWriterWaitsAndLittleIsQueued(String fill, String writes) {
    fill(fill);
    begin();
    ServerConnection writer = node.connect();
    List<String> lines = List.of(writes.split("; ", -1));
    lines.forEach(line -> writer.send((Object[]) line.split(" ", -1)));
    until(stream::isBehind);

    assertThat(engine.log().isBehind()).isFalse();
    assertThat(client.call("INCR", "unrelated").asLong()).isEqualTo(1);
    assertThat(client.call("EXISTS", "big").asLong()).isEqualTo(1);
    assertThat(takeQueued()).isLessThan(MOST_QUEUED);

    takeAll();
    lines.forEach(_ -> assertThat(writer.read()).isNotInstanceOf(Resp.Err.class));
    assertThat(taken).isBetween(VALUE_BYTES, VALUE_BYTES * 11 / 10);
    assertThat(tookChange).isFalse();
  }

  @Test
  void itsWriterDoesNotWaitForTheOtherKeys() {
    fill("'rpush', 'big', v");
    for (int i = 0; i < 4; i++) {
      fill("'set', '" + i + ":' .. i, v");
    }
    begin();
    takeQueued();
    client.send("RPUSH", "big", "changed");
    until(() -> stream.isBehind() || client.poll(Duration.ofMillis(1)).isPresent());

    while (stream.isBehind()) {
      takeQueued();
    }

    assertThat(taken).isLessThan(3 * VALUE_BYTES);
  }

  @Test
  void aScriptThatDoesNotDeclareItPausesNobody() {
    fill("'rpush', 'big', v");
    begin();

    client.call("EVAL", "return redis.call('rpush', 'big', 'changed')", 0);

    assertThat(engine.log().isBehind()).isFalse();
    takeAll();
    assertThat(taken).isGreaterThan(VALUE_BYTES);
    assertThat(tookChange).isFalse();
  }

  @Test
  void itIsHiddenOnTimeButExpiresOnlyOnceItIsSaved() {
    fill("'rpush', 'big', v");
    client.call("PEXPIRE", "big", 60_000);
    begin();
    engine.clock().advanceTo(engine.clock().millis() + 120_000);

    assertThat(client.call("EXISTS", "big").asLong()).isZero();

    assertThat(takeQueued()).isLessThan(MOST_QUEUED);
    takeAll();
    assertThat(taken).isGreaterThan(VALUE_BYTES);
    until(() -> engine.store().size() == 0);
  }

  @Test
  void evictionTakesOtherKeysFirst() {
    fill("'rpush', 'big', v");
    for (int i = 0; i < 2; i++) {
      fill("'set', '" + i + ":' .. i, v");
    }
    begin();

    engine.store().pool().setLimit(engine.store().pool().used() - (1 << 20));
    until(() -> engine.executors().total(Executor::evictedKeys) > 100);

    assertThat(client.call("LLEN", "big").asLong()).isEqualTo(ELEMENTS);
  }

  @Test
  void evictionStillTakesColdValuesOfAFewMegabytesBeforeKeysInUse() {
    for (int i = 0; i < 6; i++) {
      client.call("SETRANGE", "cold" + i, 3 << 20, "x");
    }
    for (int i = 0; i < 20; i++) {
      client.call("INCR", "hot");
    }
    begin();

    engine.store().pool().setLimit(engine.store().pool().used() - (1 << 20));
    until(() -> engine.executors().total(Executor::evictedKeys) > 0);

    assertThat(client.call("GET", "hot").asText()).isEqualTo("20");
  }

  @Test
  void aSnapshotThatIsGivenUpLetsItsWriterGo() {
    fill("'rpush', 'big', v");
    begin();
    client.send("RPUSH", "big", "changed");
    until(stream::isBehind);

    stream.close();

    assertThat(client.read().asLong()).isEqualTo(ELEMENTS + 1);
  }

  private void fill(String words) {
    String script =
        "local v = ARGV[1] for i = 1, %d do redis.call(%s) end".formatted(ELEMENTS, words);
    client.call("EVAL", script, 0, ELEMENT);
  }

  private void begin() {
    stream =
        workers
            .exclusively(executor -> new SnapshotQueue(workers.all().getFirst(), executor))
            .join();
  }

  private void takeAll() {
    while (!stream.isDrained()) {
      takeQueued();
    }
  }

  /** Returns how many bytes were in the queue. */
  private long takeQueued() {
    long before = taken;
    for (int left = stream.seal(); left > 0; left--) {
      try (Buffer piece = stream.poll()) {
        taken += piece.size();
        byte[] bytes = Mem.toBytes(piece.address(), (int) piece.size());
        tookChange |= new String(bytes, StandardCharsets.ISO_8859_1).contains("changed");
      }
    }
    if (taken == before) {
      LockSupport.parkNanos(100_000);
    }
    return taken - before;
  }
}
