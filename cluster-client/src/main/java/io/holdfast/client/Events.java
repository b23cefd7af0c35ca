package io.holdfast.client;

import io.holdfast.protocol.Address;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands events to their listeners, in order, on a thread that does nothing else. */
final class Events {
  private static final Logger LOG = LoggerFactory.getLogger(Events.class);

  private final List<Consumer<Event>> listeners = new CopyOnWriteArrayList<>();
  private final Deliveries deliveries = new Deliveries("events");

  <E extends Event> Subscription listen(Class<E> type, Consumer<? super E> listener) {
    Consumer<Event> filtered =
        event -> {
          if (type.isInstance(event)) {
            listener.accept(type.cast(event));
          }
        };
    listeners.add(filtered);
    return () -> listeners.remove(filtered);
  }

  /** Returns false, having done nothing, if the listeners are too far behind. */
  boolean publish(Event event) {
    return listeners.isEmpty() || deliveries.offer(listeners, event, 0);
  }

  /** For an event that cannot be read again later. */
  void publishOrWarn(Event event) {
    if (!publish(event)) {
      LOG.warn("Dropped {}: the event listeners are too far behind", event);
    }
  }

  /** Reads an event in Redis Sentinel's form. */
  static Event parse(String name, String payload) {
    List<String> words = List.of(payload.split(" ", -1));
    if (name.equals("+switch-master") && words.size() == 5) {
      return new Event.MasterSwitched(words.get(0), addressAt(words, 1), addressAt(words, 3));
    }
    // "master SHARD HOST PORT", or "slave NAME HOST PORT @ SHARD HOST PORT".
    boolean master = words.size() >= 4 && words.get(0).equals("master");
    if (!master && !(words.size() >= 6 && words.get(0).equals("slave"))) {
      return new Event.Other(name, payload);
    }
    String shard = words.get(master ? 1 : 5);
    return switch (name) {
      case "+sdown" -> new Event.NodeDown(shard, addressAt(words, 2));
      case "-sdown" -> new Event.NodeUp(shard, addressAt(words, 2));
      case "+possible-loss", "+lossy-failover", "+empty-start" -> new Event.DataLost(shard);
      default -> new Event.Other(name, payload);
    };
  }

  private static Address addressAt(List<String> words, int index) {
    return new Address(words.get(index), Integer.parseInt(words.get(index + 1)));
  }

  void close() {
    deliveries.close();
  }
}
