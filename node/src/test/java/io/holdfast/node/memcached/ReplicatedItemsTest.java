package io.holdfast.node.memcached;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.Slots;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicatedItemsTest {
  private static final String[] RESP_WRITES = {"HF.LEASE", "APPEND", "EXPIRE", "SADD", "SPOP"};

  private final AtomicLong skew = new AtomicLong();
  private TestShard shard;

  @BeforeEach
  void start(@TempDir Path dir) throws IOException {
    shard = new TestShard(dir);
  }

  @AfterEach
  void stop() throws IOException {
    shard.close();
  }

  @Test
  void theLogAndASnapshotBothCarryEveryAttribute() throws IOException {
    int port = Ports.free();
    Node master = add("a", port);
    Node follower = add("b", 0);
    ServerConnection resp = shard.connect(master);
    Script script = new Script(1);
    try (Subject subject = new Subject(port)) {
      for (int round = 0; round < 1000; round++) {
        // Each key is left after a few steps, so that no later write hides a difference.
        String key = "key" + round / 2;
        subject.say(key, script.text(key).replace("flush_all", "verbosity"));
        subject.say(key, script.meta(key));
        Wire.Frame frame = script.binary(key);
        if (!frame.key().isEmpty()) {
          subject.ask(key, frame);
        }
        if (round % 3 == 0) {
          resp.tryCall(RESP_WRITES[round % RESP_WRITES.length], key, 100_000);
        }
      }
    }

    assertThat(shard.assertSameData(master, follower, add("c", 0))).isGreaterThan(200);
  }

  @Test
  void tokensLeasesAndADelayedFlushOutliveTheirMaster() throws IOException {
    int first = Ports.free();
    Node master = add("a", first);
    int second = Ports.free();
    String token;
    try (Wire wire = new Wire(first)) {
      wire.say("set k 9 0 1", "v", "mg leased N900", "set stale 0 0 0", "", "md stale I");
      wire.say("flush_all 600");
      add("b", second);
      token = MemcachedTest.token(wire, "k");
    }
    master.close();

    try (Wire wire = new Wire(second)) {
      assertThat(wire.say("mg k f", "cas k 0 0 1 " + token, "w", "mg leased N900", "mg stale"))
          .isEqualTo("HD f9\r\nSTORED\r\nHD Z\r\nHD X W\r\n");
      skew.set(601_000);
      assertThat(wire.say("mg k", "set later 0 0 0", "", "mg later"))
          .isEqualTo("EN\r\nSTORED\r\nHD\r\n");
    }
  }

  @Test
  void flagsLifetimesTokensAndLeasesMoveWithTheirSlotsAndAnyNodeServesThem() throws IOException {
    int port = Ports.free();
    Node source = add("a", 0);
    add("replica", port);
    Node other = shard.addTo("other", "b");
    try (Wire wire = new Wire(port)) {
      wire.say("set k 9 300 1", "v", "mg leased N900", "flush_all 600");
      String token = MemcachedTest.token(wire, "k");
      long expiry = shard.connect(source).call("PEXPIRETIME", "k").asLong();

      shard.move("main", "other", 0, Slots.COUNT - 1);

      assertThat(wire.say("gets k")).isEqualTo("VALUE k 9 1 " + token + "\r\nv\r\nEND\r\n");
      assertThat(shard.connect(other).call("PEXPIRETIME", "k").asLong())
          .isPositive()
          .isEqualTo(expiry);
      assertThat(wire.say("cas k 0 0 1 " + token, "w", "mg leased N900", "get missing k"))
          .isEqualTo("STORED\r\nHD Z\r\nVALUE k 0 1\r\nw\r\nEND\r\n");
      assertThat(shard.connect(other).call("GET", "k").asText()).isEqualTo("w");
      assertThat(other.engine().shardState().delayedFlush().isPending()).isTrue();
    }
  }

  @Test
  void tokensGoOnRisingThroughAFailoverASyncAndAMoveThoughTheirItemsAreGone() throws IOException {
    int[] ports = {Ports.free(), Ports.free(), Ports.free()};
    Node first = add("a", ports[0]);
    Node second = add("b", ports[1]);
    long token = tokenOfADeletedItem(ports[0]);

    first.close();
    token = assertCountsOn(token, ports[1]);

    add("c", ports[2]);
    second.close();
    token = assertCountsOn(token, ports[2]);

    shard.addTo("other", "d");
    shard.move("main", "other", 0, Slots.COUNT - 1);
    assertCountsOn(token, ports[2]);
  }

  /** A count from a new random start would be further off. */
  private static long assertCountsOn(long earlier, int port) throws IOException {
    long token = tokenOfADeletedItem(port);
    assertThat(token - earlier).isBetween(1L << 36, 1L << 38);
    return token;
  }

  private static long tokenOfADeletedItem(int port) throws IOException {
    try (Wire wire = new Wire(port)) {
      wire.say("set k 0 0 1", "v");
      long token = Long.parseLong(MemcachedTest.token(wire, "k"));
      wire.say("delete k");
      return token;
    }
  }

  private Node add(String name, int memcachedPort) throws IOException {
    return shard.add(
        name,
        config ->
            config
                .memcachedPort(memcachedPort)
                .wallClock(() -> System.currentTimeMillis() + skew.get()));
  }
}
