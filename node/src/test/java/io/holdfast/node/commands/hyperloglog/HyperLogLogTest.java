package io.holdfast.node.commands.hyperloglog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.protocol.resp.Resp;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HyperLogLogTest {
  @RegisterExtension final TestNode node = new TestNode();
  private ServerConnection client;

  @BeforeEach
  void connect() {
    client = node.connect();
  }

  @Test
  void countsWithinItsErrorAtEverySize() {
    for (int from = 0, to = 10; to <= 100_000; from = to, to *= 10) {
      add("h", from, to);
      assertThat(count("h")).isCloseTo(to, withinPercentage(3));
      assertThat(client.call("PFCOUNT", "h", "h").asLong()).isEqualTo(count("h"));
    }
    assertThat(client.call("PFDEBUG", "ENCODING", "h").asText()).isEqualTo("dense");
  }

  @Test
  void aMergeKeepsTheGreaterOfEveryPairOfRegisters() {
    Random random = new Random(1);
    for (String key : List.of("a", "b")) {
      byte[] registers = new byte[Registers.BYTES];
      random.nextBytes(registers);
      client.call("PFADD", key);
      client.call("PFDEBUG", "TODENSE", key);
      client.call("SETRANGE", key, Sketch.HEADER, registers);
    }
    long[] a = registers("a");
    long[] b = registers("b");
    client.call("PFMERGE", "c", "a", "b");
    assertThat(registers("c"))
        .isEqualTo(IntStream.range(0, a.length).mapToLong(i -> Math.max(a[i], b[i])).toArray());
  }

  @Test
  void countingChangesNothingAndFollowsEveryChange() {
    add("h", 0, 5);
    Resp before = client.call("GET", "h");
    assertThat(count("h")).isEqualTo(5);
    assertThat(client.call("GET", "h")).isEqualTo(before);
    add("h", 5, 6);
    assertThat(count("h")).isEqualTo(6);
    client.call("SET", "h", before.asBytes());
    assertThat(count("h")).isEqualTo(5);
    add("other", 0, 7);
    client.call("RENAME", "other", "h");
    assertThat(count("h")).isEqualTo(7);

    client.call("SELECT", 1);
    add("h", 0, 2);
    assertThat(count("h")).isEqualTo(2);
    client.call("SWAPDB", 0, 1);
    assertThat(count("h")).isEqualTo(7);
  }

  @Test
  void aDamagedSketchIsRefusedAndLeftAsItWas() {
    add("h", 0, 300);
    byte[] sound = client.call("GET", "h").asBytes();
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 300; i++) {
      byte[] damaged =
          Arrays.copyOf(sound, sound.length + (i % 3 == 0 ? random.nextInt(-9, 9) : 0));
      damaged[random.nextInt(Sketch.HEADER, damaged.length)] = (byte) random.nextInt();
      client.call("SET", "h", damaged);
      boolean counts = !(client.tryCall("PFCOUNT", "h") instanceof Resp.Err);
      Stream.of(client.tryCall("PFMERGE", "h"), client.tryCall("PFADD", "h", "x", "y", "z"))
          .map(reply -> reply instanceof Resp.Err error ? error.code() : "")
          .forEach(code -> assertThat(code).isEqualTo(counts ? "" : "INVALIDOBJ"));
      if (!counts) {
        refused++;
        assertThat(client.call("GET", "h").asBytes()).isEqualTo(damaged);
      }
    }
    assertThat(refused).isGreaterThan(200);
  }

  private void add(String key, int from, int to) {
    client.call(
        Stream.concat(Stream.of("PFADD", key), IntStream.range(from, to).mapToObj(i -> "e" + i))
            .toArray());
  }

  private long count(String key) {
    return client.call("PFCOUNT", key).asLong();
  }

  private long[] registers(String key) {
    return client.call("PFDEBUG", "GETREG", key).asList().stream()
        .mapToLong(Resp::asLong)
        .toArray();
  }
}
