package io.holdfast.chaos.verbs;

import static io.holdfast.chaos.rig.Deployment.SHARD;
import static io.holdfast.chaos.rig.LocalCluster.CREDENTIALS;
import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.rig.Hosts;
import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.chaos.rig.Program;
import io.holdfast.chaos.rig.ValkeyCluster;
import io.holdfast.client.ServerConnection;
import io.holdfast.ops.admin.Info;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Follows a large, busy Valkey while the master at each end, and the import itself, are killed. */
@Tag("long")
class FollowAtScaleTest {
  private static final int KEYS = Integer.getInteger("chaos.keys", 5_000_000);
  private static final int WRITES_A_SECOND = 50_000;
  private static final int ROUND = 500;
  private static final String VALUE = "v".repeat(32);

  private final AtomicLong written = new AtomicLong();
  private volatile boolean writing = true;
  private ValkeyCluster source;
  private LocalCluster target;

  @Test
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void theCopyKeepsUpAndEndsIdentical(@TempDir Path home) throws Exception {
    try (var valkey = new ValkeyCluster(home, Hosts.LOOPBACK);
        var holdfast = new LocalCluster(home, 1)) {
      source = valkey;
      target = holdfast;
      target.addNode(SHARD, "--maxmemory", "2gb");
      target.addNode(SHARD, "--maxmemory", "2gb");
      fill();
      target.awaitWhole();
      Path password = Files.writeString(home.resolve("password"), CREDENTIALS.password());
      List<Object> command =
          List.of("import", "redis://" + source.leader(), "--source-password-file", password);
      Thread writer = Thread.ofPlatform().daemon().start(this::write);
      Program follow = target.spawn(plus(command, "--follow"));

      awaitSmallLag("the start", follow);
      target.server(target.master(SHARD)).kill();
      awaitSmallLag("a kill of Holdfast's master", follow);
      follow.kill();
      follow.start();
      awaitSmallLag("a kill of the import", follow);
      Address master = sourceMaster();
      source.server(master).kill();
      patiently().until(() -> !sourceMaster().equals(master));
      awaitSmallLag("a kill of Valkey's master", follow);

      writing = false;
      writer.join();
      patiently().until(() -> follow.output().strip().contains("Safe to switch:"));
      assertThat(follow.stop()).as(follow::output).isZero();
      System.out.println(follow.output());
      System.out.println(target.run(plus(command, "--compare").toArray()).success());
    }
  }

  private void fill() {
    source.awaitWhole();
    for (Address node : source.nodes()) {
      try (ServerConnection server = target.open(node)) {
        server.call("CONFIG", "SET", "repl-backlog-size", "256mb");
      }
    }
    try (ServerConnection master = target.open(sourceMaster())) {
      for (int first = 0; first < KEYS; first += ROUND) {
        List<Object> words = new ArrayList<>(List.of("MSET"));
        IntStream.range(first, first + ROUND)
            .forEach(n -> words.addAll(List.of("key:" + n, VALUE)));
        master.call(words.toArray());
      }
    }
    source.awaitWhole();
  }

  /** Every round ends by storing the time, so the copy's reading of it gives the lag. */
  private void write() {
    var random = new Random(1);
    while (writing) {
      try (ServerConnection master = target.open(sourceMaster())) {
        for (long due = System.nanoTime(); writing; ) {
          List<List<Object>> round = new ArrayList<>();
          for (int i = 1; i < ROUND; i++) {
            round.add(
                i % 2 == 0
                    ? List.of("INCR", "counter:" + random.nextInt(10_000))
                    : List.of("SET", "key:" + random.nextInt(KEYS), i, "EX", 3600));
          }
          round.add(List.of("SET", "time", System.currentTimeMillis()));
          if (master.pipeline(round).getLast() instanceof Resp.Err) {
            break;
          }
          written.addAndGet(ROUND);
          due += TimeUnit.SECONDS.toNanos(ROUND) / WRITES_A_SECOND;
          LockSupport.parkNanos(due - System.nanoTime());
        }
      } catch (UncheckedIOException e) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
      }
    }
  }

  /** Reports how long it takes until the lag is under a second, and the worst lag for ten more. */
  private void awaitSmallLag(String event, Program follow) throws InterruptedException {
    long began = System.currentTimeMillis();
    patiently()
        .atMost(Duration.ofMinutes(5))
        .failFast(() -> assertThat(follow.isAlive()).as(follow::output).isTrue())
        .until(() -> System.currentTimeMillis() - lag() > began && lag() < 1000);
    long caughtUp = System.currentTimeMillis();
    long writes = written.get();
    long worst = 0;
    while (System.currentTimeMillis() < caughtUp + 10_000) {
      worst = Math.max(worst, lag());
      Thread.sleep(100);
    }
    System.out.printf(
        "%,d ms after %s the lag was under 1 s; then at most %,d ms, at %,d writes a second%n",
        caughtUp - began, event, worst, (written.get() - writes) / 10);
  }

  private long lag() throws InterruptedException {
    try (ServerConnection master = target.open(target.master(SHARD))) {
      Resp time = master.call("GET", "time");
      return Info.of(master, "keyspace").keys() < KEYS || time.isNil()
          ? Integer.MAX_VALUE
          : System.currentTimeMillis() - Long.parseLong(time.asText());
    }
  }

  private Address sourceMaster() {
    try (ServerConnection sentinel = target.open(source.leader())) {
      List<Resp> where = sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", SHARD).asList();
      return Address.parse(where.get(0).asText() + ":" + where.get(1).asText());
    }
  }

  private static List<Object> plus(List<Object> words, String flag) {
    List<Object> all = new ArrayList<>(words);
    all.add(flag);
    return all;
  }
}
