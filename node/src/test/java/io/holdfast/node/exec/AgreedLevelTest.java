package io.holdfast.node.exec;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.state.AgreedLevel;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A command of the second level, in a cluster of two shards. The key "b" is the near one's. */
class AgreedLevelTest {
  private static final String FIRST_LEVELS_WRITES =
      """
      bitfield bitop setbit copy del expire expireat flushall flushdb move persist pexpire
      pexpireat rename renamenx sort swapdb unlink hdel hincrby hincrbyfloat hmset hset hsetnx
      blmove blmpop blpop brpop brpoplpush linsert lmove lmpop lpop lpush lpushx lrem lset ltrim
      rpop rpoplpush rpush rpushx function|flush hf.verify sadd sdiffstore sinterstore smove spop
      srem sunionstore bzmpop bzpopmax bzpopmin zadd zdiffstore zincrby zinterstore zmpop zpopmax
      zpopmin zrangestore zrem zremrangebylex zremrangebyrank zremrangebyscore zunionstore append
      decr decrby getdel getex getset hf.fill hf.lease hf.renew incr incrby incrbyfloat mset
      msetnx psetex set setex setnx setrange
      """;

  /** These are logged as commands of the first level. */
  private static final List<String> LOGGED_AS_OLDER = List.of("delifeq", "msetex");

  private static final String REFUSAL =
      "'later' needs every member of the cluster to be upgraded; waiting for node old:1";

  private static TestShard cluster;
  private static Node near;
  private static Node far;

  @BeforeAll
  static void start(@TempDir Path dir) throws IOException {
    cluster = new TestShard(dir);
    near = cluster.add("near");
    assertThat(level(near).allows(FormatLevel.HIGHEST)).as("as soon as it serves").isTrue();
    far = cluster.addTo("far", "far");
    cluster.move("main", "far", 8192, 16_383);
    Row later = new Row("later", 2, Keys.FIRST, call -> call.reply().ok(), Flag.WRITE).since(2);
    for (Node node : List.of(near, far)) {
      node.engine().table().add(new Family("generic", later));
      // Once it has the move's last map, no other will set its level.
      ServerConnection client = cluster.connect(node);
      until(() -> !client.call("HF.CLUSTER").asList().getFirst().asText().contains("\"move\""));
    }
  }

  @AfterEach
  void raise() {
    List.of(near, far).forEach(node -> level(node).follow(FormatLevel.HIGHEST));
  }

  @AfterAll
  static void stop() throws IOException {
    cluster.close();
  }

  @Test
  void itIsRefusedAloneInATransactionInAScriptAndBeforeItIsForwarded() {
    level(near).follow(FormatLevel.FIRST);
    level(near).heldBy("node old:1");
    ServerConnection client = cluster.connect(near);
    assertThat(client.tryCall("LATER", "b").toString()).contains(REFUSAL);
    assertThat(client.tryCall("LATER", "a").toString()).contains(REFUSAL);
    assertThat(client.tryCall("EVAL", "return redis.call('LATER', KEYS[1])", 1, "b").toString())
        .contains(REFUSAL);
    client.call("MULTI");
    client.call("SET", "b", 1);
    assertThat(client.tryCall("LATER", "b").toString()).contains(REFUSAL);
    assertThat(client.tryCall("EXEC").toString()).contains("EXECABORT");

    raise();
    assertThat(client.call("LATER", "a")).isEqualTo(Resp.Simple.OK);
  }

  @Test
  void itWaitsOnANodeThatHasYetToHearOfTheLevel() {
    level(far).follow(FormatLevel.FIRST);
    ServerConnection forwarded = cluster.connect(near);
    forwarded.send("LATER", "a");
    assertThat(forwarded.poll(Duration.ofMillis(100))).isEmpty();
    level(near).awaitMap();
    ServerConnection early = cluster.connect(near);
    early.send("LATER", "b");
    assertThat(early.poll(Duration.ofMillis(100))).isEmpty();

    raise();
    assertThat(List.of(forwarded.read(), early.read())).containsOnly(Resp.Simple.OK);
  }

  @Test
  void aWriteThatTheFirstLevelLacksSaysSoInItsRow() {
    List<String> known = List.of(FIRST_LEVELS_WRITES.split("\\s+"));
    assertThat(
            near.engine().table().families().stream().flatMap(family -> family.commands().stream()))
        .filteredOn(command -> !command.is(Flag.INTERNAL))
        .filteredOn(command -> command.is(Flag.WRITE) && command.level() == FormatLevel.FIRST)
        .extracting(Command::name)
        .filteredOn(name -> !known.contains(name))
        .containsExactlyInAnyOrderElementsOf(LOGGED_AS_OLDER);
  }

  private static AgreedLevel level(Node node) {
    return node.engine().admission().level();
  }
}
