package io.holdfast.node.commands.pubsub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.holdfast.node.config.Parameter;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Notifier;
import io.holdfast.node.memory.Mem;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Keyspace notifications, under one value of {@code notify-keyspace-events}. */
final class KeyspaceEvents implements Notifier {
  /** What A stands for. Modules (d) may be asked for, and raise nothing. */
  private static final String CLASSES = "g$lshzxetd";

  private static final String LETTERS = CLASSES + "nKEm";

  private final Broker broker;

  /** Those of {@link #LETTERS} that are on, in that order. */
  private final String letters;

  private KeyspaceEvents(Broker broker, String setting) {
    String expanded = setting.replace("A", CLASSES);
    if (expanded.chars().anyMatch(letter -> LETTERS.indexOf(letter) < 0)) {
      throw new IllegalArgumentException("Invalid event class character. Use 'A" + LETTERS + "'.");
    }
    this.broker = broker;
    this.letters =
        LETTERS.chars().mapToObj(Character::toString).filter(expanded::contains).collect(joining());
  }

  static Parameter parameter(Engine engine, Broker broker) {
    AtomicReference<String> current = new AtomicReference<>("");
    return Parameter.of(
        "notify-keyspace-events",
        current::get,
        setting -> {
          KeyspaceEvents events = new KeyspaceEvents(broker, setting);
          return () -> {
            current.set(events.letters.replace(CLASSES, "A"));
            engine.publishing().setNotifier(events.has('K') || events.has('E') ? events : null);
          };
        });
  }

  @Override
  public @Nullable LongConsumer prepare(Notice kind, String event, int db, long key, int length) {
    if (!has(kind.letter()) || broker.isIdle()) {
      return null;
    }
    String name = new String(Mem.toBytes(key, length), ISO_8859_1);
    LongConsumer first = has('K') ? delivery("__keyspace@" + db + "__:" + name, event) : null;
    LongConsumer second = has('E') ? delivery("__keyevent@" + db + "__:" + event, name) : null;
    if (first == null) {
      return second;
    }
    return second == null ? first : first.andThen(second);
  }

  private @Nullable LongConsumer delivery(String channel, String message) {
    List<Topic> audience = broker.audience(Kind.CHANNEL, channel);
    return audience.isEmpty() ? null : Broker.delivery(audience, channel, Topic.body(message));
  }

  private boolean has(char letter) {
    return letters.indexOf(letter) >= 0;
  }
}
