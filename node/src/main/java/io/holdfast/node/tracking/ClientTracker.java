package io.holdfast.node.tracking;

import io.holdfast.node.cluster.Recall;
import io.holdfast.node.session.Session;
import io.holdfast.node.session.Sessions;
import io.holdfast.node.session.Tracker;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One client's CLIENT TRACKING, from ON to OFF. Any thread may {@link #invalidate} or look at the
 * options; the rest is for the client's own.
 */
public final class ClientTracker implements Tracker {
  /** Which keys it hears of. */
  public enum Mode {
    /** Those that it has read. */
    DEFAULT,
    /** Those that it has read just after CLIENT CACHING YES. */
    OPTIN,
    /** Those that it has read, except just after CLIENT CACHING NO. */
    OPTOUT,
    /** All that have one of its prefixes. */
    BCAST
  }

  /**
   * What CLIENT TRACKING ON said.
   *
   * @param redirect the id of the client that gets its messages, or 0 for itself
   */
  public record Options(Mode mode, boolean noLoop, long redirect) {}

  private static final AtomicLong NUMBERS = new AtomicLong();

  private final long number = NUMBERS.incrementAndGet();
  private final Tracking tracking;
  private final Sessions sessions;
  private final NavigableSet<String> prefixes = new TreeSet<>();

  /** Null once it is off, since the table may keep this for long after the client has gone. */
  private volatile @Nullable Session session;

  private volatile Options options;
  private volatile boolean redirectBroken;

  /** For how many more commands, counting the current one, CLIENT CACHING holds. */
  private int cachingFor;

  /** Turns tracking on. */
  public ClientTracker(Tracking tracking, Sessions sessions, Session session, Options options) {
    this.tracking = tracking;
    this.sessions = sessions;
    this.session = session;
    this.options = options;
    session.tracker = this;
    tracking.add(this);
  }

  public void turnOff() {
    Session client = session;
    if (client != null) {
      client.tracker = null;
      session = null;
      prefixes.clear();
      tracking.prefixes().set(this, prefixes);
      tracking.remove(this);
    }
  }

  public boolean isOn() {
    return session != null;
  }

  /** Tells it from every other tracker of this process. */
  public long number() {
    return number;
  }

  public Options options() {
    return options;
  }

  public void change(Options next, List<String> morePrefixes) {
    options = next;
    redirectBroken = false;
    if (prefixes.addAll(morePrefixes)) {
      tracking.prefixes().set(this, prefixes);
    }
  }

  public NavigableSet<String> prefixes() {
    return Collections.unmodifiableNavigableSet(prefixes);
  }

  public boolean isRedirectBroken() {
    return redirectBroken;
  }

  /** CLIENT CACHING: makes an exception of the next command, or of the next transaction. */
  public void makeException() {
    cachingFor = 2;
  }

  public boolean makesException() {
    return cachingFor > 0;
  }

  @Override
  public boolean remembersReads() {
    return switch (options.mode()) {
      case DEFAULT -> true;
      case OPTIN -> makesException();
      case OPTOUT -> !makesException();
      case BCAST -> false;
    };
  }

  @Override
  public boolean ignoresOwnWrites() {
    return options.noLoop();
  }

  @Override
  public String flags() {
    return "t" + (redirectBroken ? "R" : "") + (options.mode() == Mode.BCAST ? "B" : "");
  }

  @Override
  public long redirect() {
    return options.redirect();
  }

  @Override
  public void commandEnded() {
    Session client = session;
    if (cachingFor > 0 && client != null && client.transaction == null) {
      cachingFor--;
    }
  }

  @Override
  public Recall.@Nullable Wait invalidate(List<byte[]> keys) {
    Session client = session;
    if (client == null) {
      return null;
    }
    long redirect = options.redirect();
    Session target = redirect == 0 ? client : sessions.find(redirect);
    if (target == null) {
      redirectBroken = true;
      if (client.protocol == 3) {
        client.link.push(Invalidations.brokenRedirect(redirect));
      }
    } else if (target.protocol == 3) {
      target.link.push(Invalidations.push(keys));
    } else if (redirect != 0 && target.listening.subscriptions() > 0) {
      target.link.push(Invalidations.message(keys));
    }
    return null;
  }
}
