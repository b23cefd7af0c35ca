package io.holdfast.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Address;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ListenersTest extends Fixture {
  private final FakeNode node = open(new FakeNode(new FakeNode.Data()));
  private final FakeSentinel sentinel = open(new FakeSentinel());

  @Test
  void eventsComeTypedInOrderAndCompleteAcrossAReconnect() {
    sentinel.appoint(node);
    sentinel.record("+old", "before the client");
    HoldfastClient<String> client = connect(sentinel);
    List<Event> all = new CopyOnWriteArrayList<>();
    List<Event> switches = new CopyOnWriteArrayList<>();
    open(
        client.onEvent(
            Event.class,
            event -> {
              throw new IllegalStateException("a faulty listener harms no other");
            }));
    open(client.onEvent(Event.MasterSwitched.class, switches::add));
    open(client.onEvent(Event.class, all::add));

    sentinel.announce("+sdown", "master s0 a 1");
    sentinel.record("+switch-master", "s0 a 1 b 2");
    sentinel.dropConnections();
    until(() -> all.size() == 2);
    sentinel.record("-sdown", "slave a:1 a 1 @ s0 b 2");
    sentinel.announce("+new-epoch", "7");
    until(() -> all.size() == 4);

    Address a = new Address("a", 1);
    Event switched = new Event.MasterSwitched("s0", a, new Address("b", 2));
    assertThat(all)
        .containsExactly(
            new Event.NodeDown("s0", a),
            switched,
            new Event.NodeUp("s0", a),
            new Event.Other("+new-epoch", "7"));
    assertThat(switches).containsExactly(switched);
  }

  @Test
  void aGapThatCannotBeFilledIsReported() {
    sentinel.appoint(node);
    List<Event> all = new CopyOnWriteArrayList<>();
    open(connect(sentinel).onEvent(Event.class, all::add));
    sentinel.forgetNextEvent();
    sentinel.announce("+kept", "");
    until(() -> all.size() == 2);
    assertThat(all).containsExactly(new Event.Missed(1), new Event.Other("+kept", ""));
  }

  @Test
  void eventsGoOnAfterTheSentinelsAreFoundedAnew() {
    sentinel.appoint(node);
    sentinel.record("+one", "");
    sentinel.record("+two", "");
    List<Event> all = new CopyOnWriteArrayList<>();
    open(connect(sentinel).onEvent(Event.class, all::add));
    sentinel.startCountingAgain();
    sentinel.announce("+recovered", "");
    until(() -> !all.isEmpty());
    assertThat(all).containsExactly(new Event.Other("+recovered", ""));
  }

  @Test
  void aSubscriptionFollowsTheMasterAndMayUseTheClient() throws Exception {
    sentinel.appoint(node);
    HoldfastClient<String> client = connect(sentinel);
    List<String> heard = new CopyOnWriteArrayList<>();
    open(client.subscribe("news", message -> heard.add(message + client.incr("n"))));
    node.publish("news", "a");
    until(() -> heard.size() == 1);

    FakeNode heir = open(new FakeNode(node.data));
    sentinel.appoint(heir);
    until(() -> heir.sessions.stream().anyMatch(session -> session.channels.contains("news")));
    heir.publish("news", "b");
    until(() -> heard.size() == 2);
    assertThat(heard).containsExactly("a1", "b2");
  }
}
