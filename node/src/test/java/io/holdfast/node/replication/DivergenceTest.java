package io.holdfast.node.replication;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.node.TestShard;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.KeyObserver;
import io.holdfast.node.exec.Row;
import io.holdfast.node.state.ReplicatedState;
import io.holdfast.node.store.Entry;
import io.holdfast.node.text.RespWriter;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.cluster.FormatLevel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A command that fails on one node and not on the other never leaves them with different data. */
class DivergenceTest {
  private static final long EXPIRY = Long.MAX_VALUE / 2;

  private static TestShard shard;
  private static Node master;
  private static Node replica;
  private static ServerConnection client;

  /** What the test's commands do between their two changes. */
  private static volatile Consumer<Call> onMaster;

  private static volatile Consumer<Call> onReplica;

  private long syncsBefore;

  @BeforeAll
  static void start(@TempDir Path dir) throws IOException {
    shard = new TestShard(dir);
    master = shard.add("a");
    replica = shard.add("b");
    for (Node node : List.of(master, replica)) {
      node.engine().table().add(commands());
    }
    client = shard.connect(master);
  }

  @AfterAll
  static void stop() throws IOException {
    shard.close();
  }

  @BeforeEach
  void fill() {
    onMaster = _ -> {};
    onReplica = _ -> {};
    until(() -> replica.engine().admission().servingState().admits(System.nanoTime()));
    client.call("FLUSHALL");
    client.call("HSET", "first", "f", "v");
    client.call("RPUSH", "second", "a", "b");
    syncsBefore = fullSyncs();
  }

  static Stream<Consumer<Call>> failures() {
    return Stream.of(
        _ -> {
          throw CommandException.error("refused");
        },
        _ -> {
          throw new IllegalStateException("a test's bug");
        },
        _ -> {
          throw new StackOverflowError("a test's bug");
        });
  }

  @ParameterizedTest
  @MethodSource("failures")
  void aReplicaThatFailsARecordSyncsAgain(Consumer<Call> failure) {
    onReplica = failure;
    client.call("TWOSTEP", "first", "second");

    assertSameDataAfterSyncs(1);
    assertThat(shard.connect(replica).call("EXISTS", "second").asLong()).isZero();
  }

  @Test
  void aReplicaThatDoesNotKnowACommandSyncsAgain() {
    onMaster = call -> call.log(1).bulk("FROM.A.LATER.RELEASE");
    client.call("TWOSTEP", "first", "second");

    assertSameDataAfterSyncs(1);
  }

  @ParameterizedTest
  @MethodSource("failures")
  void aWriteThatFailsHalfWayIsLoggedAsWhatItLeft(Consumer<Call> failure) {
    onMaster = failure;
    assertThatThrownBy(() -> client.call("TWOSTEP", "first", "second"))
        .hasMessageStartingWith("ERR");

    assertThat(shard.connect(replica).call("PEXPIRETIME", "first").asLong()).isEqualTo(EXPIRY);
    assertThat(shard.connect(replica).call("LLEN", "second").asLong()).isEqualTo(2);
    assertSameDataAfterSyncs(0);
  }

  @Test
  void aRecordLeftUnfinishedInATransactionDoesNotReachTheLog() {
    onMaster =
        call -> {
          call.log(3).bulk("SET");
          throw new IllegalStateException("a test's bug");
        };
    client.pipeline(
        List.of(
            List.of("MULTI"),
            List.of("INCR", "n"),
            List.of("TWOSTEP", "first", "second"),
            List.of("INCR", "n"),
            List.of("EXEC")));

    assertThat(shard.connect(replica).call("GET", "n").asText()).isEqualTo("2");
    assertSameDataAfterSyncs(0);
  }

  @ParameterizedTest
  @ValueSource(ints = {FormatLevel.FIRST, FormatLevel.SECOND})
  void aWriteWithNoKeysThatFailsHalfWayMakesReplicasSyncAgain(int level) {
    master.engine().admission().level().follow(level);
    onMaster = failures().findFirst().orElseThrow();
    assertThatThrownBy(() -> client.call("TWOSTEP.ALL", "first", "second"))
        .hasMessageStartingWith("ERR");

    assertSameDataAfterSyncs(1);
  }

  @Test
  void aMoveWhoseTargetFailsARecordIsRolledBack() throws IOException {
    Node target = shard.addTo("other", "c");
    target.engine().keyEvents().observe(new BrokenObserver());
    shard.startMove("main", "other", 0, 16_383);

    assertThat(shard.awaitMove()).contains("could not apply what the source sent");
    assertThat(client.call("LLEN", "second").asLong()).isEqualTo(2);
    until(() -> target.engine().store().size() == 0);
  }

  @Test
  void aSnapshotWithARecordThatFailsIsNotLoaded(@TempDir Path dir) throws IOException {
    try (Node node = Node.start(NodeConfig.in(dir).durability(Durability.MEMORY).build())) {
      node.engine().shardState().add(new BadState());
    }
    assertThatThrownBy(() -> Node.start(NodeConfig.in(dir).build()))
        .hasMessageContaining("cannot replay 'incrby': ERR value is not an integer");
  }

  /** Makes one command fail at its first change. */
  private static final class BrokenObserver implements KeyObserver {
    private final AtomicBoolean broken = new AtomicBoolean(true);

    @Override
    public void changed(int db, long key, int length, long hash) {
      if (broken.getAndSet(false)) {
        throw new IllegalStateException("a test's bug");
      }
    }

    @Override
    public void changedAll(int db) {}
  }

  private static final class BadState implements ReplicatedState {
    @Override
    public void writeTo(RespWriter out) {
      out.array(3);
      List.of("INCRBY", "n", "many").forEach(out::bulk);
    }

    @Override
    public void clear() {}
  }

  private void assertSameDataAfterSyncs(int syncs) {
    until(() -> replica.engine().admission().servingState().admits(System.nanoTime()));
    shard.assertSameData(master, replica);
    assertThat(fullSyncs() - syncsBefore).isEqualTo(syncs);
  }

  private static long fullSyncs() {
    Matcher count =
        Pattern.compile("sync_full:(\\d+)").matcher(master.engine().info().render(Set.of()));
    assertThat(count.find()).isTrue();
    return Long.parseLong(count.group(1));
  }

  private static Family commands() {
    Row.Handler twoSteps =
        call -> {
          Entry first = call.key(1);
          Entry second = call.key(2);
          first.setExpiry(EXPIRY);
          (call.isReplay() ? onReplica : onMaster).accept(call);
          second.delete();
          call.reply().ok();
        };
    return new Family(
        "generic",
        new Row("twostep", 3, Keys.FIRST_TWO, twoSteps, Flag.WRITE),
        new Row("twostep.all", 3, Keys.NONE, twoSteps, Flag.WRITE, Flag.WHOLE_STORE));
  }
}
