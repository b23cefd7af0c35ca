package io.holdfast.node.memcached;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.memcached.Wire.Frame;
import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a comparison with memcached cannot show: time, limits, and keys shared with RESP. */
class MemcachedTest {
  private static final long START_SECONDS = 1_800_000_000;
  private static final int MEMORY = 16 << 20;

  private final int port = Ports.free();
  private final AtomicLong millis = new AtomicLong(START_SECONDS * 1000);

  @RegisterExtension
  final TestNode node =
      new TestNode(
          config ->
              config
                  .memcachedPort(port)
                  .maxMemory(MEMORY)
                  .policy(EvictionPolicy.NOEVICTION)
                  .wallClock(millis::get));

  private Wire wire;
  private ServerConnection resp;

  @BeforeEach
  void connect() throws IOException {
    wire = new Wire(port);
    resp = node.connect();
  }

  @AfterEach
  void disconnect() throws IOException {
    wire.close();
  }

  @Test
  void bothPortsShareKeysAndARespWriteEndsAToken() throws IOException {
    wire.say("set k 7 100 2", "41");
    String token = token(wire, "k");

    assertThat(resp.call("TTL", "k").asLong()).isEqualTo(100);
    assertThat(resp.call("INCR", "k").asLong()).isEqualTo(42);
    assertThat(wire.say("cas k 0 0 1 " + token, "x", "get k"))
        .isEqualTo("EXISTS\r\nVALUE k 7 2\r\n42\r\nEND\r\n");
    assertThat(token(wire, "k")).isNotEqualTo(token);
  }

  @Test
  void cachedumpListsEachItemOnceToAToolThatTriesTheClassesBelow64() throws IOException {
    wire.say("set small 0 100 1", "x", "set large 0 0 500", "x".repeat(500));
    resp.call("SET", "two\r\nlines", "x");
    resp.call("RPUSH", "list", "x");
    StringBuilder listed = new StringBuilder();
    for (int number = 0; number < 64; number++) {
      listed.append(wire.say("stats cachedump " + number + " 0").replace("END\r\n", ""));
    }

    assertThat(listed.toString())
        .isEqualTo("ITEM large [500 b; 0 s]\r\nITEM small [1 b; 1800000100 s]\r\n");
    wire.say("set other 0 0 500", "x".repeat(500));
    assertThat(wire.say("stats cachedump 1 1")).hasLineCount(2);
    assertThat(wire.say("stats cachedump 1", "stats cachedump x 0"))
        .isEqualTo("CLIENT_ERROR bad command line\r\nCLIENT_ERROR bad command line format\r\n");
  }

  @Test
  void metadumpEncodesAnyKey() throws IOException {
    resp.call("SET", "a b\n", "x", "EX", 100);

    assertThat(wire.say("lru_crawler metadump all"))
        .matches("key=a%20b%0A exp=1800000100 la=\\d+ cas=0 fetch=no .*\nEND\r\n");
    assertThat(wire.say("lru_crawler metadump 4096,1", "lru_crawler metadump some"))
        .isEqualTo("END\r\nBADCLASS invalid class id\r\n");
  }

  @Test
  void aKeyOfAnotherTypeIsNoItemAndOnlySetOrDeleteTouchesIt() throws IOException {
    resp.call("RPUSH", "k", "a");

    assertThat(wire.say("get k", "add k 0 0 1", "x", "append k 0 0 1", "x", "incr k 1", "mg k N9"))
        .isEqualTo("END\r\nNOT_STORED\r\nNOT_STORED\r\nNOT_FOUND\r\nEN\r\n");
    assertThat(wire.say("ma k N9", "touch k 1")).isEqualTo("NS\r\nNOT_FOUND\r\n");
    assertThat(resp.call("LLEN", "k").asLong()).isEqualTo(1);
    assertThat(wire.say("set k 0 0 1", "x")).isEqualTo("STORED\r\n");
    assertThat(resp.call("GET", "k").asText()).isEqualTo("x");
  }

  @Test
  void anItemPaysForATokenOnlyOnceItIsAskedFor() throws IOException {
    resp.call("SET", "a", "value");
    wire.say("set b 0 0 5", "value", "get b", "mg b v");
    long plain = resp.call("MEMORY", "USAGE", "a").asLong();

    assertThat(resp.call("MEMORY", "USAGE", "b").asLong()).isEqualTo(plain);
    wire.say("gets b");
    assertThat(resp.call("MEMORY", "USAGE", "b").asLong()).isGreaterThan(plain);
  }

  @Test
  void aTimeIsRelativeUpTo30DaysAndAbsoluteBeyond() throws IOException {
    wire.say("set month 0 2592000 0", "", "set dated 0 " + (START_SECONDS + 60) + " 0", "");

    assertThat(wire.say("mg month t", "mg dated t")).isEqualTo("HD t2592000\r\nHD t60\r\n");
    millis.addAndGet(61_000);
    assertThat(wire.say("mg month t", "mg dated t")).isEqualTo("HD t2591939\r\nEN\r\n");
  }

  @Test
  void countersWrapAt64BitsAndStopAtZeroWithoutPadding() throws IOException {
    wire.say("set n 0 0 20", "18446744073709551614");

    assertThat(wire.say("incr n 1", "incr n 11", "decr n 1", "get n", "decr n 10"))
        .isEqualTo("18446744073709551615\r\n10\r\n9\r\nVALUE n 0 1\r\n9\r\nEND\r\n0\r\n");
  }

  @Test
  void aDelayedFlushTakesExactlyWhatWasWrittenBeforeItsTime() throws IOException {
    wire.say("flush_all 10", "set before 0 0 0", "");
    assertThat(wire.say("mg before")).isEqualTo("HD\r\n");

    millis.addAndGet(10_000);
    resp.call("SET", "after", "");
    assertThat(wire.say("mg before", "mg after")).isEqualTo("EN\r\nHD\r\n");
  }

  @Test
  void aValueMayBeFarLargerThanAMegabyte() throws IOException {
    String value = "v".repeat(5 << 20);

    assertThat(wire.say("set k 0 0 " + value.length(), value, "prepend k 0 0 1", "p", "get k"))
        .isEqualTo("STORED\r\nSTORED\r\nVALUE k 0 5242881\r\np" + value + "\r\nEND\r\n");
  }

  @Test
  void aRefusedSetIsPassedOverAndLeavesNoOldValue() throws IOException {
    String commands = "flush_all\r\n".repeat(MEMORY / 10);
    wire.say("set k 0 0 3", "old", "set other 0 0 0", "");

    assertThat(wire.say("set k 0 0 " + commands.length(), commands, "get k", "mg other"))
        .isEqualTo("SERVER_ERROR object too large for cache\r\nEND\r\nHD\r\n");
    assertThat(wire.say("set " + "k".repeat(251) + " 0 0 9", "flush_all", "mg other"))
        .isEqualTo("CLIENT_ERROR bad command line format\r\nHD\r\n");
  }

  @Test
  void aSetThatFindsNoMemoryLeavesNoOldValue() throws IOException {
    String half = "v".repeat(MEMORY / 2 + 1);
    wire.say("set k 0 0 3", "old", "set filler 0 0 " + half.length(), half);

    assertThat(wire.say("set k 0 0 " + half.length(), half, "get k"))
        .isEqualTo("SERVER_ERROR out of memory storing object\r\nEND\r\n");
  }

  @Test
  void aBadPacketIsRefusedAndTheStreamStaysInStep() throws IOException {
    try (Wire binary = new Wire(port)) {
      Frame huge = Frame.request(0x01, Wire.ints(0, 0), "k", "v".repeat(MEMORY + 1));

      assertThat(binary.ask(huge)).extracting(Frame::status).containsExactly(3);
      assertThat(binary.ask(Frame.request(0x01, "", "k", "no extras")))
          .extracting(Frame::status)
          .containsExactly(4);
    }
  }

  @Test
  void aRetrievalMayNameManyBatchesOfKeys() throws IOException {
    List<String> keys = IntStream.range(0, 20_000).mapToObj(i -> "key:" + i).toList();
    wire.say(keys.stream().map(key -> "ms " + key + " 1 q\r\nv").toArray(String[]::new));

    assertThat(wire.say("gat 50 " + String.join(" ", keys), "mg key:19999 t"))
        .isEqualTo(
            keys.stream()
                .map(key -> "VALUE " + key + " 0 1\r\nv\r\n")
                .collect(Collectors.joining("", "", "END\r\nHD t50\r\n")));
  }

  @Test
  void requestsMayArriveAByteAtATime() throws Exception {
    for (char c : "set a 1 0 2\r\nxy\r\nget a b a\nmg YQ== b k v\r\nquit\r\n".toCharArray()) {
      wire.send(String.valueOf(c));
      resp.call("PING"); // Gives the byte time to be read by itself.
    }

    assertThat(wire.rest())
        .isEqualTo(
            "STORED\r\nVALUE a 1 2\r\nxy\r\nVALUE a 1 2\r\nxy\r\nEND\r\nVA 2 kYQ== b\r\nxy\r\n");
  }

  @Test
  void anHttpRequestIsCutOffBeforeItsBody() throws IOException {
    wire.send("POST / HTTP/1.1\r\n\r\nset k 0 0 1\r\nv\r\n");

    assertThat(wire.rest()).isEmpty();
    assertThat(resp.call("DBSIZE").asLong()).isZero();
  }

  @Test
  void respClientsCannotSendTheOperations() {
    assertThat(resp.tryCall("mc.flush", "", "", "", "").toString()).contains("unknown command");
  }

  @Test
  void statisticsCountRequestsAndChunks() throws IOException {
    for (int i = 0; i < 100; i++) {
      wire.say("set key:" + (100 + i) + " 0 0 50", "v".repeat(50));
    }
    wire.say("get key:100 missing key:101", "cache_memlimit 8");
    long chunk = Long.parseLong(wire.say("me key:100").strip().replaceAll(".* size=", ""));

    assertThat(stats(""))
        .contains(
            Map.entry("curr_items", "100"),
            Map.entry("cmd_set", "100"),
            Map.entry("cmd_get", "3"),
            Map.entry("get_misses", "1"));
    assertThat(stats("slabs")).containsEntry(chunk + ":used_chunks", "100");
    assertThat(stats("items")).containsEntry("items:" + chunk + ":number", "100");
    assertThat(stats("settings")).containsEntry("maxbytes", "" + (8 << 20));
    assertThat(wire.say("stats reset")).isEqualTo("RESET\r\n");
    assertThat(stats("")).containsEntry("cmd_get", "0");
  }

  static String token(Wire wire, String key) throws IOException {
    return wire.say("mg " + key + " c").strip().split("[ c]+", -1)[1];
  }

  private Map<String, String> stats(String kind) throws IOException {
    return wire.say("stats " + kind)
        .lines()
        .filter(line -> !line.equals("END"))
        .map(line -> line.split(" ", 3))
        .collect(Collectors.toMap(words -> words[1], words -> words[2]));
  }
}
