package io.holdfast.client;

import io.holdfast.protocol.link.Backoff;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The client's pub/sub connection, which it keeps subscribed, at the current master of slot 0, to
 * every topic that has a listener. It lives on the I/O thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed request shows as a lost connection.
final class Subscriptions implements Connection.Owner {
  private static final Logger LOG = LoggerFactory.getLogger(Subscriptions.class);

  /** A channel, or a pattern of channels. */
  record Topic(String name, boolean isPattern) {
    Command command(String verb) {
      return Command.read(isPattern ? "P" + verb : verb).arg(name);
    }
  }

  /** A message as it arrived. */
  record Message(String channel, Resp payload) {}

  /** A topic's listeners, and the callers waiting to hear that it is subscribed. */
  private record Audience(List<Consumer<Message>> listeners, List<Call<?>> waiting) {}

  private final Router router;
  private final Threads threads;
  private final Deliveries deliveries = new Deliveries("messages");
  private final Map<Topic, Audience> topics = new HashMap<>();
  private @Nullable Connection connection;
  private @Nullable Endpoint master;
  private boolean dialing;
  private boolean watching;
  private boolean dropping;
  private int failures;

  Subscriptions(Router router, Threads threads) {
    this.router = router;
    this.threads = threads;
  }

  /** Adds a listener from any thread, and waits until the server has confirmed the topic. */
  Subscription add(Topic topic, Consumer<Message> listener, Call<?> confirmation) {
    AtomicBoolean closed = new AtomicBoolean();
    Consumer<Message> entry =
        message -> {
          if (!closed.get()) {
            listener.accept(message);
          }
        };
    Subscription subscription =
        () -> {
          closed.set(true);
          threads.onIoThread(() -> remove(topic, entry));
        };
    threads.onIoThread(() -> register(topic, entry, confirmation));
    try {
      confirmation.await();
      return subscription;
    } catch (RuntimeException e) {
      subscription.close();
      throw e;
    }
  }

  private void register(Topic topic, Consumer<Message> listener, Call<?> confirmation) {
    Audience audience =
        topics.computeIfAbsent(
            topic, key -> new Audience(new CopyOnWriteArrayList<>(), new ArrayList<>()));
    audience.listeners().add(listener);
    audience.waiting().removeIf(Call::isDone);
    audience.waiting().add(confirmation);
    if (connection != null) {
      subscribe(connection, topic, audience);
    } else if (!watching) {
      watch();
    }
  }

  private void remove(Topic topic, Consumer<Message> listener) {
    Audience audience = topics.get(topic);
    if (audience != null
        && audience.listeners().remove(listener)
        && audience.listeners().isEmpty()) {
      topics.remove(topic);
      if (connection != null) {
        connection.ask(topic.command("UNSUBSCRIBE"));
      }
    }
  }

  private void subscribe(Connection open, Topic topic, Audience audience) {
    open.ask(topic.command("SUBSCRIBE"))
        .thenAccept(
            reply -> {
              if (reply instanceof Resp.Err error && audience.waiting().isEmpty()) {
                open.close(error.message()); // Restoring it failed; try again from the start.
              } else {
                failures = 0;
                audience.waiting().forEach(call -> call.answer(reply));
                audience.waiting().clear();
              }
            });
  }

  /** Runs for as long as there are topics, and keeps the connection at the right node. */
  private void watch() {
    Endpoint wanted = router.routes().master(0);
    watching = !topics.isEmpty();
    if (connection != null && (!watching || !wanted.equals(master))) {
      connection.close("it is no longer wanted");
    }
    if (watching) {
      if (connection == null && !dialing && wanted.hasAddress()) {
        dialing = true;
        master = wanted;
        router.dialer().dialNode(wanted.address()).whenComplete(this::dialled);
      }
      router.later(Router.TICK_NANOS + Backoff.nanos(failures), this::watch);
    }
  }

  private void dialled(Connection opened, @Nullable Throwable failure) {
    dialing = false;
    failures++;
    if (failure != null) {
      router.refreshTopology();
    } else if (watching) {
      connection = opened.listenFor(this);
      topics.forEach((topic, audience) -> subscribe(opened, topic, audience));
    } else {
      opened.close("it is no longer wanted");
    }
  }

  @Override
  public void lost(Connection gone, List<Call<?>> unanswered, Throwable cause) {
    connection = null;
    router.refreshTopology();
  }

  /** Takes {@code message CHANNEL PAYLOAD} or {@code pmessage PATTERN CHANNEL PAYLOAD}. */
  @Override
  public void pushed(List<Resp> push) {
    String kind = push.get(0).asText();
    boolean isPattern = kind.equals("pmessage");
    if (!isPattern && !kind.equals("message")) {
      return;
    }
    Audience audience = topics.get(new Topic(push.get(1).asText(), isPattern));
    if (audience != null) {
      Message message = new Message(push.get(push.size() - 2).asText(), push.get(push.size() - 1));
      boolean queued =
          deliveries.offer(audience.listeners(), message, message.payload().asBytes().length);
      if (!queued && !dropping) {
        LOG.warn("Dropping pub/sub messages: the listeners are too far behind");
      }
      dropping = !queued;
    }
  }

  void close() {
    topics.values().forEach(a -> a.waiting().forEach(call -> call.abandon("the client is closed")));
    topics.clear();
    watch();
    deliveries.close();
  }
}
