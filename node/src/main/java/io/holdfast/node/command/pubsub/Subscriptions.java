package io.holdfast.node.command.pubsub;

import io.holdfast.node.command.Session;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/** What one client listens to. Only its own thread uses this. */
public final class Subscriptions implements Session.State {
  private final Broker broker;
  private final Session session;
  private final List<LinkedHashSet<String>> names =
      Arrays.stream(Kind.values()).map(_ -> new LinkedHashSet<String>()).toList();
  private long bytes;

  Subscriptions(Broker broker, Session session) {
    this.broker = broker;
    this.session = session;
  }

  /** Shows each of a client's subscriptions, as the command and the name that made it. */
  public static void forEach(Session session, BiConsumer<String, String> visitor) {
    Subscriptions held = session.stateIfAny(Subscriptions.class);
    if (held != null) {
      for (Kind kind : Kind.values()) {
        held.all(kind).forEach(name -> visitor.accept(kind.subscribe, name));
      }
    }
  }

  List<String> all(Kind kind) {
    return List.copyOf(names(kind));
  }

  /** Throws unless the node has room for this many more. */
  void checkRoom(int subscriptions, long nameBytes) {
    long more = Broker.cost(subscriptions, nameBytes);
    broker.checkRoom(more, bytes + more);
  }

  /** The count once this name has been added. */
  int countWith(Kind kind, String name) {
    return count(kind) + (names(kind).contains(name) ? 0 : 1);
  }

  void add(Kind kind, String name) {
    if (names(kind).add(name)) {
      bytes += Broker.cost(1, name.length());
      broker.subscribe(kind, name, session);
      publishCounts();
    }
  }

  /** Returns the count that the confirmation carries. */
  int remove(Kind kind, String name) {
    if (names(kind).remove(name)) {
      bytes -= Broker.cost(1, name.length());
      broker.unsubscribe(kind, name, session);
      publishCounts();
    }
    return count(kind);
  }

  /** Channels and patterns count together, and shard channels by themselves. */
  int count(Kind kind) {
    int shards = session.shardSubscriptions;
    return kind == Kind.SHARD ? shards : session.subscriptions - shards;
  }

  @Override
  public void discard() {
    for (Kind kind : Kind.values()) {
      all(kind).forEach(name -> remove(kind, name));
    }
  }

  private Set<String> names(Kind kind) {
    return names.get(kind.ordinal());
  }

  private void publishCounts() {
    session.patternSubscriptions = names(Kind.PATTERN).size();
    session.shardSubscriptions = names(Kind.SHARD).size();
    session.subscriptions =
        names(Kind.CHANNEL).size() + session.patternSubscriptions + session.shardSubscriptions;
  }
}
