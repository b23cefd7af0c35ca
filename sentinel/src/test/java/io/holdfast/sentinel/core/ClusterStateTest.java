package io.holdfast.sentinel.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClusterStateTest {
  private final NodeInfo a = node("a", 1, 7001);
  private final NodeInfo b = node("b", 1, 7002);
  private ClusterState state = ClusterState.EMPTY;

  ClusterStateTest() {
    apply(new Change.Found("c", FormatLevel.HIGHEST));
    apply(register("main", a));
    apply(register("main", b));
    apply(new Change.SetInSync("main", 1, 1, List.of(a.member(), b.member())));
  }

  @Test
  void aFailoverIsToldInRedisSentinelsWords() {
    long before = state.lastEvent();
    apply(new Change.BeginFailover("main", 1, Change.Cause.MASTER_DOWN));
    apply(promote(b, Change.Basis.IN_SYNC));

    assertThat(state.eventsAfter(before))
        .extracting(ClusterEvent::name, ClusterEvent::payload)
        .containsSubsequence(
            tuple("+sdown", "master main h 7001"),
            tuple("+new-epoch", "2"),
            tuple("+promoted-slave", "slave h:7002 h 7002 @ main h 7001"),
            tuple("+switch-master", "main h 7001 h 7002"),
            tuple("+slave", "slave h:7001 h 7001 @ main h 7002"));
  }

  @Test
  void aChangeWhoseConditionsHavePassedDoesNothing() {
    assertRefused(new Change.Found("other", FormatLevel.HIGHEST));
    assertRefused(new Change.Restore(state.map()));
    assertRefused(register("main", a));
    assertRefused(register("other", node("a", 2, 7001)));
    assertRefused(new Change.SetInSync("main", 1, 1, List.of(a.member())));
    assertRefused(promote(b, Change.Basis.IN_SYNC));

    apply(new Change.BeginFailover("main", 1, Change.Cause.MASTER_DOWN));
    assertRefused(new Change.BeginFailover("main", 1, Change.Cause.MASTER_DOWN));
    assertRefused(new Change.SetInSync("main", 2, 2, List.of(a.member())));
  }

  @Test
  void aStaleNodeIsPromotedOnlyWithAnOperatorsLeave() {
    NodeInfo restarted = node("b", 2, 7002);
    apply(register("main", restarted));
    apply(new Change.BeginFailover("main", 1, Change.Cause.MASTER_DOWN));
    for (Change.Basis basis : Change.Basis.values()) {
      assertRefused(promote(restarted, basis));
    }
    apply(new Change.Configure(ClusterMap.LOSSY_FAILOVER, "yes"));
    apply(promote(restarted, Change.Basis.STALE));
    assertThat(state.events()).extracting(ClusterEvent::name).contains("+lossy-failover");
  }

  @Test
  void aLaterShardHasNoSlotsAndGoesWithItsLastNode() {
    NodeInfo typo = node("t", 1, 7003);
    apply(register("mian", typo));
    assertThat(state.map().shards().get("main").slots()).containsExactly(SlotRange.ALL);
    assertThat(state.map().shards().get("mian").slots()).isEmpty();

    apply(new Change.Mark("mian", typo.member(), true));
    apply(new Change.Forget("mian", typo.member()));
    assertThat(state.map().shards()).containsOnlyKeys("main");
  }

  @Test
  void eventsAreNumberedWithoutGapsAndOnlyTheLatestAreKept() {
    while (state.lastEvent() < 5000) {
      apply(new Change.Announce("+sentinel", "s"));
    }
    assertThat(state.eventsAfter(4997))
        .extracting(ClusterEvent::number)
        .containsExactly(4998L, 4999L, 5000L);
    assertThat(state.eventsAfter(Long.MIN_VALUE)).hasSize(ClusterState.MAX_EVENTS);
    assertThat(state.eventsAfter(6000)).isEmpty();
  }

  @Test
  void everyKindOfChangeIsKnownToJson() {
    List<Class<?>> kinds = new ArrayList<>(List.of(Change.class.getPermittedSubclasses()));
    for (Class<?> group : List.of(Change.OfShard.class, Change.OfMove.class)) {
      kinds.remove(group);
      kinds.addAll(List.of(group.getPermittedSubclasses()));
    }
    for (Class<?> kind : kinds) {
      assertThat(Json.read("{\"type\":\"" + kind.getSimpleName() + "\"}", Change.class))
          .isInstanceOf(kind);
    }
  }

  private void apply(Change change) {
    ClusterState next = state.apply(change, 0);
    assertThat(next).isNotSameAs(state);
    state = next;
  }

  private void assertRefused(Change change) {
    assertThat(state.apply(change, 0)).isSameAs(state);
  }

  private static Change promote(NodeInfo heir, Change.Basis basis) {
    return new Change.Promote("main", 2, 2, heir.member(), List.of(heir.member()), basis, null);
  }

  private static Change register(String shard, NodeInfo node) {
    return new Change.Register(shard, node, List.of(), false, FormatLevel.HIGHEST);
  }

  private static NodeInfo node(String id, long incarnation, int port) {
    return new NodeInfo(new Member(id, incarnation), new Address("h", port), 0, 0, 0, false);
  }
}
