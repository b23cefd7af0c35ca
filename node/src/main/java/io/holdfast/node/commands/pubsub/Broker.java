package io.holdfast.node.commands.pubsub;

import static io.holdfast.node.exec.SlotTable.State.ELSEWHERE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.exec.SlotTable;
import io.holdfast.node.session.Quota;
import io.holdfast.node.session.Session;
import io.holdfast.protocol.Slots;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/**
 * Who listens to what, on one node. Any thread may call it; a publisher locks only the topics that
 * it sends to.
 */
final class Broker {
  /** The heap that all subscriptions take. */
  final Quota quota = new Quota();

  private final List<ConcurrentHashMap<String, Topic>> topics =
      Arrays.stream(Kind.values()).map(_ -> new ConcurrentHashMap<String, Topic>()).toList();
  private final AtomicLong subscriptions = new AtomicLong();
  private SlotTable slots = SlotTable.WHOLE;

  /** Whether nobody listens to anything. */
  boolean isIdle() {
    return subscriptions.get() == 0;
  }

  /** The session must not be listening already. */
  void subscribe(Kind kind, String name, Session session) {
    subscriptions.incrementAndGet();
    topics(kind)
        .compute(
            name,
            (_, known) -> {
              Topic topic = known == null ? new Topic(kind, name) : known;
              topic.add(session);
              return topic;
            });
  }

  /** The session must be listening. */
  void unsubscribe(Kind kind, String name, Session session) {
    topics(kind)
        .computeIfPresent(
            name,
            (_, topic) -> {
              topic.remove(session);
              return topic.size() == 0 ? null : topic;
            });
    subscriptions.decrementAndGet();
  }

  /** Closes the clients that listen to a slot that has left, so that they look for its owner. */
  synchronized void follow(SlotTable next) {
    SlotTable before = slots;
    slots = next;
    topics(Kind.SHARD)
        .forEach(
            (name, topic) -> {
              int slot = Slots.of(name.getBytes(ISO_8859_1));
              if (next.of(slot) == ELSEWHERE && before.of(slot) != ELSEWHERE) {
                topic.dismiss();
              }
            });
  }

  Set<String> names(Kind kind) {
    return topics(kind).keySet();
  }

  int listeners(Kind kind, String name) {
    Topic topic = topics(kind).get(name);
    return topic == null ? 0 : topic.size();
  }

  /** The topics that a message to this channel goes to. */
  List<Topic> audience(Kind kind, String channel) {
    Topic exact = topics(kind).get(channel);
    List<Topic> direct = exact == null ? List.of() : List.of(exact);
    if (kind == Kind.SHARD || topics(Kind.PATTERN).isEmpty()) {
      return direct;
    }
    List<Topic> audience = new ArrayList<>(direct);
    byte[] name = channel.getBytes(ISO_8859_1);
    for (Topic pattern : topics(Kind.PATTERN).values()) {
      if (pattern.matches(name)) {
        audience.add(pattern);
      }
    }
    return audience;
  }

  /** What sends a message, to be held until the log has committed up to the offset it is given. */
  static LongConsumer delivery(List<Topic> audience, String channel, byte[] body) {
    return offset -> audience.forEach(topic -> topic.send(channel, body, offset));
  }

  private ConcurrentHashMap<String, Topic> topics(Kind kind) {
    return topics.get(kind.ordinal());
  }
}
