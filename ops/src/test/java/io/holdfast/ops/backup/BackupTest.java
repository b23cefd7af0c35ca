package io.holdfast.ops.backup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.ops.Run;
import io.holdfast.ops.Servers;
import io.holdfast.ops.admin.Cluster;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.protocol.resp.Resp;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class BackupTest extends Servers {
  private static final String FAR = "4102444800000";
  private static final String SCRIPT = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db";

  @Test
  void everythingSurvivesAChangeOfShape() throws Exception {
    int port = Ports.free();
    Node original = startNode(config -> config.memcachedPort(port));
    fillWithEverything();
    memcached(port, "set flagged 4000000000 0 1\r\nv\r\ngets flagged", 4);
    String item = memcached(port, "gets flagged", 3);
    List<Resp> digest = digest(target);
    ServerConnection source = connect(original);
    backUp("alone");

    startCluster("a", "b", "c", "a");
    assertThat(succeed("restore", dir.resolve("alone"))).contains("Restored 2,016 keys");
    assertHasSharedState(source);
    long before = System.currentTimeMillis();
    assertThat(backUp("sharded")).contains("2,016 keys of 3 shards and 1 user");
    assertThat(destination().cluster().orElseThrow().status().map().lastBackupMillis())
        .isBetween(before, System.currentTimeMillis());

    int otherPort = Ports.free();
    startNode(config -> config.memcachedPort(otherPort));
    succeed("restore", dir.resolve("sharded"));
    assertThat(digest(target)).isEqualTo(digest);
    assertThat(memcached(otherPort, "gets flagged", 3)).isEqualTo(item).contains(" 4000000000 ");
    assertHasSharedState(source);
  }

  @Test
  void nothingChangesForABackupThatIsNotWholeOrWithoutConsent() throws Exception {
    startNode();
    fill("key", 100, "value");
    backUp("backup");
    Path backup = dir.resolve("backup");
    assertThat(Run.with(ENVIRONMENT, "backup", backup, "--from", into.getLast()).err())
        .contains("is not empty");
    target.call("SET", "later", 1);

    for (String name : List.of("shard-1.resp", "manifest.json")) {
      Path file = backup.resolve(name);
      byte[] whole = Files.readAllBytes(file);
      Files.writeString(file, new String(whole, ISO_8859_1).replace("10", "11"), ISO_8859_1);
      assertRefused(name + " is damaged: it does not match its checksum", "--yes");
      Files.write(file, Arrays.copyOf(whole, whole.length - 1));
      assertRefused(name + " is damaged", "--yes");
      Files.delete(file);
      assertRefused(name, "--yes");
      Files.write(file, whole);
    }
    assertRefused("This deletes the 101 keys", "--yes=false");

    succeed("restore", backup, "--yes");
    assertThat(target.call("DBSIZE").asLong()).isEqualTo(100);
  }

  @Test
  void keysThatHaveExpiredSinceAreCountedAndThenGone() throws Exception {
    startNode();
    target.call("SET", "lasting", 1);
    patiently()
        .until(
            () -> {
              target.call("SET", "brief", 1, "PX", 500);
              target.call("RPUSH", "list", 1);
              target.call("PEXPIRE", "list", 500);
              deleteBackup();
              return backUp("backup").contains("3 keys");
            });
    patiently().until(() -> target.call("DBSIZE").asLong() == 1);
    assertThat(succeed("restore", dir.resolve("backup"), "--yes")).contains("Restored 3 keys");
    assertThat(target.call("EXISTS", "lasting", "brief", "list").asLong()).isEqualTo(1);
  }

  @Test
  void aRestoreThatDoesNotFitFails() throws Exception {
    startNode();
    fill("key", 3000, "x".repeat(10_000));
    backUp("backup");
    startNode(config -> config.maxMemory(16 << 20));
    assertThat(run("restore", dir.resolve("backup")).err()).contains("some keys may not fit");
    Run run = run("restore", dir.resolve("backup"), "--yes");
    assertThat(run.status()).isNotZero();
    assertThat(run.err()).contains("had to be evicted", "the backup has 3,000");
  }

  @Test
  void aReaderThatStallsLosesItsBackupAndWritersGoOn() throws Exception {
    Node node = startNode();
    fill("key", 2000, "x".repeat(10_000));
    ServerConnection reader = connect(node);
    reader.call("HF.BACKUP");
    fill("key", 2000, "changed");
    assertThat(reader.tryCall("HF.FETCH").toString()).contains("read too slowly");
  }

  /** The writer keeps one invariant within a shard, and the backups must all keep it. */
  @Test
  @Tag("slow")
  void backupsDuringSlotMovesAreWholeAndConsistent() throws Exception {
    startCluster("a", "b");
    fill("key", 20_000, "x".repeat(100));
    target.call("MSET", "{a}from", 0, "{a}to", 0);
    Cluster cluster = destination().cluster().orElseThrow();
    ServerConnection writer = target;
    AtomicBoolean done = new AtomicBoolean();
    AtomicInteger moves = new AtomicInteger();
    CompletableFuture<?> transfers =
        repeat(
            done,
            () ->
                writer.call(
                    "EVAL",
                    "redis.call('DECR', KEYS[1]) redis.call('INCR', KEYS[2])",
                    2,
                    "{a}from",
                    "{a}to"));
    CompletableFuture<?> moving =
        repeat(
            done,
            () -> {
              Thread.sleep(20);
              var shards = cluster.status().map().shards();
              if (shards.get("a").move() == null) {
                boolean inA = SlotRange.toBits(shards.get("a").slots()).get(15_000);
                cluster.orderWithSecret(
                    List.of("HOLDFAST", "MOVE", inA ? "a" : "b", inA ? "b" : "a", 12_000, 16_383));
                moves.incrementAndGet();
              }
              return null;
            });
    List<String> names = new ArrayList<>();
    while (moves.get() < 6 && !moving.isDone()) {
      names.add("backup" + names.size());
      assertThat(backUp(names.getLast())).contains("20,002 keys");
    }
    done.set(true);
    CompletableFuture.allOf(transfers, moving).join();

    startNode();
    for (int i = 0; i < names.size(); i += 1 + names.size() / 8) {
      succeed("restore", dir.resolve(names.get(i)), "--yes");
      assertThat(target.call("INCRBY", "{a}from", target.call("GET", "{a}to").asText()).asLong())
          .isZero();
    }
  }

  private static CompletableFuture<?> repeat(AtomicBoolean done, Callable<?> step) {
    return CompletableFuture.runAsync(
        () -> {
          try {
            while (!done.get()) {
              step.call();
            }
          } catch (Exception e) {
            throw new CompletionException(e);
          }
        },
        Thread::startVirtualThread);
  }

  private void fillWithEverything() {
    fill("key", 2000, "value");
    target.call("SCRIPT", "LOAD", "return 1");
    target.call(
        "FUNCTION",
        "LOAD",
        "#!lua name=l\nredis.register_function('one', function() return 1 end)");
    target.call(
        "ACL",
        "SETUSER",
        "alice",
        "on",
        ">secret",
        "~caf\u00e9:*",
        "&news",
        "+@read",
        "(~other:* +set)");
    target.call("CONFIG", "SET", "slowlog-max-len", 77);
    target.call("HF.LEASE", "placeholder", 600_000);
    for (int db : List.of(15, 0)) {
      target.call("SELECT", db);
      target.call("SET", "", new byte[] {0, -1, '\r', '\n'}, "PXAT", FAR);
      target.call("SETRANGE", "long", 3_000_000, "end");
      target.call("RPUSH", "list", "x".repeat(2_000_000), "b");
      target.call("PEXPIREAT", "list", FAR);
      target.call("SADD", "set", 1, "a");
      target.call("ZADD", "zset", "-inf", "a", 0.1, "b");
      target.call("SET", "k".repeat(20_000), "");
      target.pipeline(
          IntStream.range(0, 10_000).mapToObj(i -> List.of("HSET", "hash", i, i)).toList());
      target.call("HPEXPIREAT", "hash", FAR, "FIELDS", 2, 7, 9999);
    }
  }

  /** The other nodes hear of users and settings a moment after the one that was told. */
  private void assertHasSharedState(ServerConnection source) {
    patiently()
        .untilAsserted(
            () ->
                assertSameReplies(
                    List.of(
                        List.of("ACL", "GETUSER", "alice"),
                        List.of("CONFIG", "GET", "slowlog-max-len"),
                        List.of("EVALSHA", SCRIPT, 1, "key1"),
                        List.of("FCALL", "one", 1, "key1"),
                        List.of("SCRIPT", "EXISTS", SCRIPT)),
                    source,
                    target));
  }

  private void assertRefused(String why, String consent) throws InterruptedException {
    Run run = run("restore", dir.resolve("backup"), consent);
    assertThat(run.status()).isNotZero();
    assertThat(run.err()).contains(why);
    assertThat(target.call("DBSIZE").asLong()).isEqualTo(101);
  }

  private String backUp(String name) throws InterruptedException {
    String flag = into.getFirst().replace("--into", "--from");
    Run run = Run.with(ENVIRONMENT, "backup", dir.resolve(name), flag, into.getLast());
    assertThat(run.status()).as(run.err()).isZero();
    return run.out();
  }

  private void deleteBackup() throws IOException {
    Files.deleteIfExists(dir.resolve("backup/manifest.json"));
    Files.deleteIfExists(dir.resolve("backup/shard-1.resp"));
  }

  private void fill(String prefix, int count, String value) {
    assertThat(
            target.pipeline(
                IntStream.range(0, count)
                    .mapToObj(i -> List.of("SET", prefix + i, value))
                    .toList()))
        .containsOnly(Resp.Simple.OK);
  }

  private static List<Resp> digest(ServerConnection node) {
    long mark = node.call("HF.VERIFY").asLong();
    return patiently().until(() -> node.call("HF.DIGEST", mark), reply -> !reply.isNil()).asList();
  }

  private static String memcached(int port, String request, int lines) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.getOutputStream().write((request + "\r\n").getBytes(ISO_8859_1));
      var in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
      return String.join("\n", in.lines().limit(lines).toList());
    }
  }
}
