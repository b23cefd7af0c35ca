package io.holdfast.sentinel.core;

import static io.holdfast.protocol.cluster.FormatLevel.FIRST;
import static io.holdfast.protocol.cluster.FormatLevel.HIGHEST;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.CopyStatus;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.NodeStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A leader among members of two releases. A member at the first level names no level at all. */
class FormatLevelTest {
  private static final Address SELF = new Address("self", 1);
  private static final Address PEER = new Address("peer", 1);

  private final SentinelMachine machine =
      new SentinelMachine(new MachineConfig(SELF, Duration.ofSeconds(1), "id"), 0);
  private final Map<NodeInfo, Integer> running = new HashMap<>();
  private final List<Message> sent = new ArrayList<>();
  private ClusterState state = ClusterState.EMPTY;
  private int peersLevel;
  private long now;

  @BeforeEach
  void lead() {
    handle(new SentinelEvent.Group(List.of(SELF, PEER)));
    handle(new SentinelEvent.Leadership(true));
  }

  @Test
  void aNewClusterIsFoundedAtTheHighestLevel() {
    run(1);
    assertThat(state.map().founded()).isFalse();
    peersLevel = HIGHEST;
    run(1);
    assertThat(state.map().version()).isEqualTo(1);
    assertThat(state.map().level()).isEqualTo(HIGHEST);
  }

  @Test
  void aSilentSentinelDelaysTheFoundingOnlyForAWhile() {
    run(4);
    assertThat(state.map().founded()).isTrue();
    assertThat(holdouts()).containsExactly("sentinel peer:1 (down)");
  }

  @Test
  void theLevelRisesWhenTheLastMemberIsUpgraded() {
    startOldCluster();
    restart("a", HIGHEST);
    assertThat(holdouts()).containsExactly("node b:1", "sentinel peer:1");
    assertThat(sent).contains(new Message.Holdouts("id", "node b:1, sentinel peer:1"));
    restart("b", HIGHEST);
    assertThat(state.map().level()).isEqualTo(FIRST);
    peersLevel = HIGHEST;
    run(1);
    assertThat(state.map().level()).isEqualTo(HIGHEST);
    assertThat(state.events().getLast().name()).isEqualTo("+upgraded");
    assertThat(holdouts()).isEmpty();
  }

  @Test
  void aDeadNodeHoldsTheLevelUntilItIsForgottenAndCannotReturnAsItWas() {
    startOldCluster();
    peersLevel = HIGHEST;
    running.keySet().removeIf(node -> node.id().equals("b"));
    restart("a", HIGHEST);
    run(2);
    assertThat(holdouts()).containsExactly("node b:1 (down)");
    Member dead = state.map().shards().get("main").node("b").orElseThrow().member();
    commit(new Change.Mark("main", dead, true));
    commit(new Change.Forget("main", dead));
    run(1);
    assertThat(state.map().level()).isEqualTo(HIGHEST);

    restart("b", FIRST);
    assertThat(state.map().shardOf("b")).isEmpty();
    assertThat(sent.toString()).contains("understands format level 1, and the cluster is at level");
  }

  @Test
  void aRiseAndTheRegistrationOfAnOldNodeCannotBothCommit() {
    startOldCluster();
    Change raise = new Change.RaiseLevel(HIGHEST, state.map().version());
    Change register = new Change.Register("main", node("c"), List.of(), false, FIRST);
    assertThat(state.apply(register, 0).apply(raise, 0).map().level()).isEqualTo(FIRST);
    assertThat(state.apply(raise, 0).apply(register, 0).map().shardOf("c")).isEmpty();
  }

  @Test
  void aSettingThatOldNodesWouldIgnoreIsRefused() {
    startOldCluster();
    SentinelEvent request =
        new SentinelEvent.Requested(1, new Request.Configure("durability", "flush"));
    assertThat(machine.handle(request, now).toString())
        .contains("needs every member of the cluster to be upgraded");
    handle(new SentinelEvent.Requested(2, new Request.Configure("durability", "memory")));
    assertThat(state.map().settings()).containsEntry("durability", "memory");
  }

  @Test
  void aRecoveredClusterKeepsItsOwnLevel() {
    startOldCluster();
    ClusterMap recovered =
        ClusterState.EMPTY
            .apply(new Change.Found("new", HIGHEST), 0)
            .apply(new Change.Restore(state.map()), 0)
            .map();
    assertThat(recovered.settings()).isEqualTo(state.map().settings()).isEmpty();
  }

  private void startOldCluster() {
    peersLevel = FIRST;
    restart("a", FIRST);
    restart("b", FIRST);
    assertThat(state.map().shards().get("main").nodes()).hasSize(2);
    assertThat(sent).noneMatch(Message.Holdouts.class::isInstance);
  }

  private List<String> holdouts() {
    return machine.view(now).holdouts().stream().map(String::valueOf).toList();
  }

  private NodeInfo node(String id) {
    return new NodeInfo(new Member(id, now), new Address(id, 1), 0, 0, 0, false);
  }

  private void restart(String id, int level) {
    running.keySet().removeIf(node -> node.id().equals(id));
    running.put(node(id), level);
    run(1);
  }

  private void run(int seconds) {
    NodeStatus status =
        new NodeStatus(List.of(), 0, true, false, false, null, 0, null, null, CopyStatus.SOUND);
    for (long end = now + Duration.ofSeconds(seconds).toNanos(); now < end; ) {
      now += SentinelMachine.TICK.toNanos();
      if (peersLevel != 0) {
        receive(new Message.Opinion(PEER, List.of(), peersLevel));
      }
      long version = state.map().version();
      running.forEach(
          (node, level) ->
              receive(
                  new Message.Report(
                      "", "main", node, now, now, version, version, null, null, status, level)));
      handle(new SentinelEvent.Tick());
    }
  }

  private void receive(Message message) {
    ObjectNode json = Json.MAPPER.valueToTree(message);
    if (json.get("level").asInt() == FIRST) {
      json.remove("level");
    }
    handle(
        new SentinelEvent.Received(
            (Message.ToSentinel) Json.read(Json.bytes(json), Message.class)));
  }

  private void handle(SentinelEvent event) {
    for (SentinelAction action : machine.handle(event, now)) {
      if (action instanceof SentinelAction.Propose(Change change)) {
        commit(change);
      } else if (action instanceof SentinelAction.Send send) {
        sent.add(send.message());
      }
    }
  }

  private void commit(Change change) {
    state = state.apply(change, 0);
    handle(new SentinelEvent.Applied(state));
  }
}
