package io.holdfast.node.commands.pubsub;

import io.holdfast.node.command.CommandException;
import io.holdfast.node.session.Quota;
import io.holdfast.node.session.Session;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/** What one client listens to. Only its own thread uses this. */
public final class Subscriptions implements Session.State {
  /** Subscriptions live on the Java heap, and those of all clients may take this share of it. */
  private static final long BUDGET = Runtime.getRuntime().maxMemory() / 4;

  /** About what a subscription costs besides its name, if it is alone on its topic. */
  private static final int OVERHEAD = 384;

  private final Broker broker;
  private final Quota.Share share;
  private final Session session;
  private final List<LinkedHashSet<String>> names =
      Arrays.stream(Kind.values()).map(_ -> new LinkedHashSet<String>()).toList();
  private long bytes;

  Subscriptions(Broker broker, Session session) {
    this.broker = broker;
    this.share = broker.quota.new Share();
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

  /** Takes room for those of these names that are new, or else throws. */
  void makeRoom(Kind kind, List<String> wanted) {
    Set<String> held = names(kind);
    long more =
        wanted.stream()
            .distinct()
            .filter(name -> !held.contains(name))
            .mapToLong(Subscriptions::cost)
            .sum();
    if (!share.growTo(bytes + more, BUDGET)) {
      throw noRoom();
    }
  }

  /** The count once this name has been added. */
  int countWith(Kind kind, String name) {
    return count(kind) + (names(kind).contains(name) ? 0 : 1);
  }

  void add(Kind kind, String name) {
    if (names(kind).add(name)) {
      bytes += cost(name);
      broker.subscribe(kind, name, session);
      publishCounts();
    }
  }

  /** Returns the count that the confirmation carries. */
  int remove(Kind kind, String name) {
    if (names(kind).remove(name)) {
      bytes -= cost(name);
      share.shrinkTo(bytes);
      broker.unsubscribe(kind, name, session);
      publishCounts();
    }
    return count(kind);
  }

  /** Channels and patterns count together, and shard channels by themselves. */
  int count(Kind kind) {
    int shards = session.listening.shardChannels();
    return kind == Kind.SHARD ? shards : session.listening.subscriptions() - shards;
  }

  @Override
  public void discard() {
    for (Kind kind : Kind.values()) {
      all(kind).forEach(name -> remove(kind, name));
    }
  }

  /** A name is kept by the client, by the broker, by the topic and by a pattern's matcher. */
  private static long cost(String name) {
    return OVERHEAD + 4L * name.length();
  }

  /** Throws if one request could not fit, before its names are copied to the heap. */
  static void checkSize(int count, long nameBytes) {
    if ((long) count * OVERHEAD + 4 * nameBytes > BUDGET) {
      throw noRoom();
    }
  }

  private static CommandException noRoom() {
    return new CommandException("OOM subscriptions may take at most " + BUDGET + " bytes");
  }

  private Set<String> names(Kind kind) {
    return names.get(kind.ordinal());
  }

  private void publishCounts() {
    session.listening.count(
        names(Kind.CHANNEL).size(), names(Kind.PATTERN).size(), names(Kind.SHARD).size());
  }
}
