package io.holdfast.sentinel.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Accounts;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.NodeInfo;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a leader keeps out of the log. */
class ProposalsTest {
  private static final Address SELF = new Address("self", 1);
  private static final Address PEER = new Address("peer", 1);

  private final SentinelMachine machine =
      new SentinelMachine(new MachineConfig(SELF, Duration.ofSeconds(1), "id"), 0);
  private ClusterState state = ClusterState.EMPTY;

  @BeforeEach
  void lead() {
    commit(new Change.Found("id", FormatLevel.HIGHEST));
    handle(new SentinelEvent.Group(List.of(SELF, PEER)));
    handle(new SentinelEvent.Leadership(true));
  }

  @Test
  void aSettingFromASentinelThatLagsDoesNotReplaceANewerOne() {
    long stale = state.map().version();
    commit(slowlog("1"), slowlog("2"));
    assertThat(forward(slowlog("1"), stale)).isEmpty();
    assertThat(forward(slowlog("1"), state.map().version()))
        .containsExactly(new SentinelAction.Propose(slowlog("1")));
  }

  @Test
  void aSettingThatWasMadeAndReplacedUnseenIsNotMadeAgain() {
    handle(new SentinelEvent.Requested(1, new Request.Configure("slowlog-max-len", "1")));
    assertThat(commit(slowlog("1"), slowlog("2")))
        .containsExactly(new SentinelAction.Answer(1, null));
  }

  @Test
  void aUserThatIsTooLargeIsRefusedAtOnceButCanBeDeleted() {
    String large = "x".repeat(540_000);
    assertThat(setUser("a", null, large).toString())
        .contains("one user's rules may come to 500000");
    assertThat(setUser("a", null, "\1".repeat(100_000)).toString()).contains("500000");
    commit(new Change.SetUser("a", null, large));
    assertThat(setUser("a", large, large.substring(1)).toString()).contains("the limit is 1040000");
    assertThat(forward(new Change.SetUser("a", large, large + "x"), state.map().version()))
        .isEmpty();
    assertThat(setUser("a", large, null))
        .singleElement()
        .isInstanceOf(SentinelAction.Propose.class);
  }

  @Test
  void usersThatFitOnlyOneAtATimeAreNotAllProposed() {
    String rules = "x".repeat(400_000);
    assertThat(setUser("a", null, rules)).hasSize(1);
    assertThat(setUser("b", null, rules)).hasSize(1);
    assertThat(setUser("c", null, rules)).isEmpty();
    assertThat(
            commit(new Change.SetUser("a", null, rules), new Change.SetUser("b", null, rules))
                .toString())
        .contains("all users' rules may come to 1048576");
  }

  @Test
  void aFullMapTakesNoNewNodeButOneThatRestarts() {
    commit(register("a", 1), new Change.Configure("filler", "x".repeat(SizeLimits.MAP_BYTES)));
    assertThat(SizeLimits.obstacle(register("b", 1), state.map()).orElseThrow())
        .contains("the cluster map may take");
    assertThat(SizeLimits.obstacle(register("a", 10), state.map())).isEmpty();
    assertThat(SizeLimits.obstacle(new Change.Restore(state.map()), state.map())).isEmpty();
  }

  private static Change register(String id, long incarnation) {
    NodeInfo node = new NodeInfo(new Member(id, incarnation), new Address(id, 1), 0, 0, 0, false);
    return new Change.Register("main", node, List.of(), false, FormatLevel.HIGHEST);
  }

  private static Change slowlog(String length) {
    return new Change.Configure("slowlog-max-len", length);
  }

  private List<SentinelAction> setUser(String name, String before, String after) {
    Accounts.Order order = new Accounts.Order(new Change.SetUser(name, before, after), 0);
    return handle(new SentinelEvent.Requested(1, new Request.SetUser(order)));
  }

  private List<SentinelAction> forward(Change change, long mapVersion) {
    return handle(new SentinelEvent.Received(new Message.Forward(PEER, change, mapVersion)));
  }

  /** The machine sees only the state after the last of them. */
  private List<SentinelAction> commit(Change... changes) {
    for (Change change : changes) {
      state = state.apply(change, 0);
    }
    return handle(new SentinelEvent.Applied(state));
  }

  private List<SentinelAction> handle(SentinelEvent event) {
    return List.copyOf(machine.handle(event, 0));
  }
}
