package io.holdfast.node.session;

import io.holdfast.node.acl.User;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A node's clients. Any thread may use it. */
public final class Sessions {
  private final Map<Long, Session> byId = new ConcurrentHashMap<>();
  private final AtomicLong lastId = new AtomicLong();

  public Session open(Session.Link link, long now) {
    Session session = new Session(lastId.incrementAndGet(), link, now);
    byId.put(session.id, session);
    return session;
  }

  public void close(Session session) {
    byId.remove(session.id);
    session.login.end();
    session.discardStates();
  }

  public @Nullable Session find(long id) {
    return byId.get(id);
  }

  public Collection<Session> all() {
    return byId.values();
  }

  /** How many there have been. */
  public long ever() {
    return lastId.get();
  }

  /** Makes blocked clients look again, since their keys may now be another node's. */
  public void wakeSleepers() {
    all().stream()
        .filter(session -> session.current.isSleeping())
        .forEach(session -> session.link.wake());
  }

  /** Closes a user's own connections. A link carries other users' commands too, and stays. */
  public void disconnect(User user, boolean onlySubscribers) {
    for (Session session : all()) {
      if (user.equals(session.login.user())
          && session.entrance != Entrance.LINK
          && (!onlySubscribers || session.listening.subscriptions() > 0)) {
        session.link.close();
      }
    }
  }
}
