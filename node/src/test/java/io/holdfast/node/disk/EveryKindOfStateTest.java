package io.holdfast.node.disk;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.disk.Machines.Machine;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a node holds besides plain values comes back from its files, with other threads. */
class EveryKindOfStateTest {
  private static final String LIBRARY =
      "#!lua name=%s\nredis.register_function('%<s', function() return 7 end)";

  private static final List<String> CHANGES =
      List.of(
          "XADD jobs * n 1",
          "XADD jobs * n 2",
          "XADD jobs * n 3",
          "XADD jobs 9999999999999-5 n 4",
          "XGROUP CREATE jobs workers 0",
          "XGROUP CREATE jobs late $",
          "XGROUP CREATECONSUMER jobs workers idle",
          "XREADGROUP GROUP workers ann COUNT 2 STREAMS jobs >",
          "XREADGROUP GROUP workers bob STREAMS jobs >",
          "XAUTOCLAIM jobs workers bob 10 0 COUNT 1",
          "XDEL jobs 9999999999999-5",
          "XADD trimmed MAXLEN 0 7-7 n 1",
          "XGROUP CREATE empty workers $ MKSTREAM",
          "HSET session kept 1 brief 2 long 3 renewed 4",
          "HPEXPIRE session 1500 FIELDS 2 brief renewed",
          "HEXPIRE session 500 FIELDS 2 long renewed",
          "HINCRBY session long 1",
          "HINCRBY session brief 1",
          "PFADD sparse a b c",
          "PFCOUNT sparse",
          "PFMERGE merged sparse dense",
          "FUNCTION DELETE dropped");

  private static final List<String> QUESTIONS =
      List.of(
          "XINFO STREAM jobs FULL",
          "XINFO STREAM trimmed FULL",
          "XINFO STREAM empty FULL",
          "XPENDING jobs workers - + 10",
          "HMGET session kept brief long renewed",
          "HPEXPIRETIME session FIELDS 4 kept brief long renewed",
          "PFCOUNT sparse",
          "PFCOUNT dense",
          "PFCOUNT merged",
          "FUNCTION LIST WITHCODE",
          "FCALL kept 0",
          "HF.IMPORTS");

  private final AtomicLong clock = new AtomicLong(System.currentTimeMillis());

  @Test
  void theLogAndASnapshotEachBringItAllBack(@TempDir Path dir) throws IOException {
    try (Machines machines = new Machines(dir)) {
      Machine first = start(machines, new FaultyDisk(), 2);
      fill(first.client());
      List<Resp> expected = answers(first);
      assertThat(expected.getLast().asList()).map(Resp::asText).containsExactly("source", "mark");

      Machine fromLog = start(machines, first.disk().afterCrash(), 1);
      assertThat(answers(fromLog)).isEqualTo(expected);

      fromLog.client().call("SAVE");
      Machine fromSnapshot = start(machines, fromLog.disk().afterWorstPowerCut(), 3);
      assertThat(answers(fromSnapshot)).isEqualTo(expected);

      fromSnapshot.client().call("HF.ENDIMPORT", "source");
      clock.addAndGet(600_000);
      assertThat(fromSnapshot.client().call("HLEN", "session").asLong()).isEqualTo(2);
      assertThat(fromSnapshot.client().call("XADD", "jobs", "*", "n", 5).asText())
          .isEqualTo("9999999999999-6");
    }
  }

  private Machine start(Machines machines, FaultyDisk disk, int threads) throws IOException {
    return machines.start(disk, config -> config.threads(threads).wallClock(clock::get));
  }

  private void fill(ServerConnection client) {
    client.call("FUNCTION", "LOAD", LIBRARY.formatted("kept"));
    client.call("FUNCTION", "LOAD", LIBRARY.formatted("dropped"));
    client.call(
        Stream.concat(Stream.of("PFADD", "dense"), IntStream.range(0, 5000).boxed()).toArray());
    for (String change : CHANGES) {
      call(client, change);
      clock.addAndGet(1000);
    }
    client.call("HF.IMPORT", "source", "", "mark", clock.get(), "");
  }

  private static List<Resp> answers(Machine machine) {
    return QUESTIONS.stream().map(question -> call(machine.client(), question)).toList();
  }

  private static Resp call(ServerConnection client, String line) {
    return client.call((Object[]) line.split(" "));
  }
}
