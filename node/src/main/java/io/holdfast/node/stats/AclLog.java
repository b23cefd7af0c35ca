package io.holdfast.node.stats;

import io.holdfast.node.acl.Denial;
import io.holdfast.node.session.ClientDescription;
import io.holdfast.node.session.Session;
import java.util.Locale;

/** The latest refused commands and failed logins on this node, newest first. */
public final class AclLog extends BoundedLog<AclLog.Entry> {
  /** An entry takes up to 4 kB of the heap. */
  public static final int LONGEST = 16_384;

  /** A repeat is counted in an entry that is this near the top, and this fresh. */
  private static final int GROUPING_DEPTH = 10;

  private static final long GROUPING_MILLIS = 60_000;

  /** Where a command came from. */
  public enum Context {
    TOPLEVEL,
    MULTI,
    LUA;

    public static Context of(Session session) {
      return session.transaction == null ? TOPLEVEL : MULTI;
    }
  }

  /** What was refused, and to whom, in Redis's words. */
  public record Event(String reason, String context, String object, String user) {}

  /** Times are epoch milliseconds. The client is the latest. */
  public record Entry(
      long id, Event event, long count, long created, long updated, String client) {}

  private long nextId;

  AclLog() {}

  public void denied(Denial denial, Session session, Context context) {
    add(new Event(word(denial.kind()), word(context), denial.name(), denial.user()), session);
  }

  public void failedLogin(String user, Session session) {
    add(new Event("auth", word(Context.of(session)), "AUTH", user), session);
  }

  private void add(Event event, Session session) {
    long now = System.currentTimeMillis();
    add(event, ClientDescription.of(session, now), now);
  }

  private synchronized void add(Event event, String client, long now) {
    for (Entry like : newest(GROUPING_DEPTH)) {
      if (like.event.equals(event) && now - like.updated <= GROUPING_MILLIS) {
        remove(like);
        push(new Entry(like.id, event, like.count + 1, like.created, now, client));
        return;
      }
    }
    push(new Entry(nextId++, event, 1, now, now, client));
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
