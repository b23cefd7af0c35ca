package io.holdfast.node.commands.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.sentinel.core.ClusterState;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Shards "a" and "b", with masters of the same names, through the sentinels' own transitions. */
class TopologyTest {
  private ClusterState state = ClusterState.EMPTY;

  @BeforeEach
  void found() {
    commit(new Change.Found("id", FormatLevel.HIGHEST));
    register("a", "a", false);
    register("b", "b", false);
  }

  @Test
  void theEpochRisesOnEveryNodeOfAShardAsSlotsArrive() {
    register("b", "replica", false);
    for (String node : List.of("b", "replica")) {
      ConfigEpoch epoch = new ConfigEpoch(node);
      long before = myEpoch(node, epoch);
      startMove("a", "b");
      for (Move.Phase phase : Move.Phase.values()) {
        long during = myEpoch(node, epoch);
        assertThat(during).isGreaterThan(before);
        before = during;
        advance("a", phase);
      }
      assertThat(myEpoch(node, epoch)).isGreaterThan(before);
      move("b", "a");
    }
  }

  @Test
  void theEpochShowsSlotsThatLeftAndCameBackButNoChangeElsewhere() {
    ConfigEpoch epoch = new ConfigEpoch("a");
    long before = myEpoch("a", epoch);
    register("b", "replica", false);
    commit(new Change.Configure("slowlog-max-len", "1"));
    assertThat(myEpoch("a", epoch)).isEqualTo(before);
    move("a", "b");
    move("b", "a");
    assertThat(myEpoch("a", epoch)).isGreaterThan(before);
  }

  @Test
  void aStandbyIsListedOnlyByItself() {
    register("a", "standby", true);
    assertThat(new Topology(state.map(), "a").nodes()).doesNotContain("standby");
    assertThat(new Topology(state.map(), "standby").nodes()).contains("myself,slave,fail");
  }

  private long myEpoch(String node, ConfigEpoch epoch) {
    String info = new Topology(state.map(), node).info(epoch);
    return Long.parseLong(info.substring(info.indexOf("cluster_my_epoch:") + 17).strip());
  }

  private void move(String source, String target) {
    startMove(source, target);
    for (Move.Phase phase : Move.Phase.values()) {
      advance(source, phase);
    }
  }

  private void startMove(String source, String target) {
    Shard from = state.map().shard(source).orElseThrow();
    commit(
        new Change.StartMove(
            source, from.epoch(), from.inSyncVersion(), target, List.of(new SlotRange(0, 99))));
  }

  private void advance(String source, Move.Phase finished) {
    commit(
        new Change.AdvanceMove(
            source, state.map().shard(source).orElseThrow().move().id(), finished));
  }

  private void register(String shard, String id, boolean standby) {
    NodeInfo node = new NodeInfo(new Member(id, 1), new Address(id, 6379), 7379, 0, 0, standby);
    commit(new Change.Register(shard, node, List.of(), false, FormatLevel.HIGHEST));
  }

  private void commit(Change change) {
    ClusterState before = state;
    state = state.apply(change, 0);
    assertThat(state).isNotSameAs(before);
  }
}
