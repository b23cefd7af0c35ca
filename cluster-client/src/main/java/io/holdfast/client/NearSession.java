package io.holdfast.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.link.Backoff;
import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A {@link NearCache}'s connection to one master, which brings its leases and its invalidations. It
 * lives on the I/O thread, but for {@link #term} and {@link #wake}.
 *
 * <p>A lease is timed from before it was asked for, and taken up only after every invalidation that
 * came before it. So whatever stalls, the lease ends here before the master stops waiting for it.
 * While nobody reads, the lease is let lapse and the connection is quiet; the keys stay.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed request shows as a lost connection.
final class NearSession implements Connection.Owner {
  private static final long SHORTEST_PAUSE = MILLISECONDS.toNanos(20);
  private static final long LONGEST_SILENCE = MILLISECONDS.toNanos(1500);

  /** The time from one emptying of what was cached from a master to the next. */
  static final class Term {
    /** What the master knows this cache by. */
    final long id;

    private volatile long leasedUntil;
    private volatile boolean over;

    private Term(long id, long leasedUntil) {
      this.id = id;
      this.leasedUntil = leasedUntil;
    }

    boolean covers(long now) {
      return now - leasedUntil < 0;
    }

    boolean isOver() {
      return over;
    }
  }

  private final NearCache cache;
  private final Router router;
  private final Threads threads;
  private final Address master;

  /** Whether a dial, a renewal or the pause after one is under way. */
  private final AtomicBoolean awake = new AtomicBoolean();

  private volatile @Nullable Term term;
  private @Nullable Connection connection;
  private long received;
  private long acknowledged;
  private int failures;
  private boolean closed;

  NearSession(NearCache cache, Router router, Threads threads, Address master) {
    this.cache = cache;
    this.router = router;
    this.threads = threads;
    this.master = master;
  }

  /** Null while there is no connection. */
  @Nullable Term term() {
    return term;
  }

  /** Gets a lease soon, unless that is being seen to. */
  void wake() {
    if (!awake.get() && awake.compareAndSet(false, true)) {
      threads.onIoThread(this::step);
    }
  }

  private void step() {
    if (!closed && !router.routes().isMaster(master)) {
      cache.forget(master, this);
      close();
    }
    if (closed) {
      return;
    } else if (!cache.isInUse()) {
      awake.set(false);
    } else if (connection == null) {
      router.dialer().dialNode(master).whenComplete(this::dialled);
    } else {
      renew(connection);
    }
  }

  private void dialled(Connection opened, @Nullable Throwable failure) {
    if (failure != null) {
      router.later(Backoff.nanos(failures++), this::step);
      return;
    } else if (closed) {
      opened.close("it is no longer wanted");
      return;
    }
    connection = opened;
    received = 0;
    acknowledged = 0;
    opened.workFor(this);
    ask(
        opened,
        near("OPEN"),
        id -> {
          term = new Term(id, System.nanoTime());
          step();
        });
  }

  private void renew(Connection open) {
    progressed();
    long askedAt = System.nanoTime();
    ask(
        open,
        near("RENEW"),
        millis -> {
          failures = 0;
          long lease = MILLISECONDS.toNanos(millis);
          Term current = term;
          if (current != null && askedAt + lease - current.leasedUntil > 0) {
            current.leasedUntil = askedAt + lease;
          }
          router.later(
              Math.max(SHORTEST_PAUSE, lease / 3 - (System.nanoTime() - askedAt)), this::step);
        });
  }

  /** Anything but a number in good time costs the connection, and leads to another try. */
  private void ask(Connection open, Command command, LongConsumer then) {
    Future<?> timer =
        threads
            .io()
            .schedule(() -> open.close("the server is silent"), LONGEST_SILENCE, NANOSECONDS);
    open.ask(command)
        .whenComplete(
            (reply, failure) -> {
              timer.cancel(false);
              if (reply instanceof Resp.Int number) {
                then.accept(number.value());
              } else {
                open.close("the server grants no lease");
                router.later(Backoff.nanos(failures++), this::step);
              }
            });
  }

  /** Takes {@code invalidate KEYS}, where nil stands for all of them. */
  @Override
  public void pushed(List<Resp> push) {
    Term current = term;
    if (!push.get(0).asText().equals("invalidate")) {
      return;
    } else if (!push.get(1).isNil()) {
      push.get(1).asList().forEach(key -> cache.invalidate(Replies.name(key)));
    } else if (current != null) {
      endTerm(new Term(current.id, current.leasedUntil));
      cache.countInvalidation();
    }
    received++;
  }

  @Override
  public void progressed() {
    if (connection != null && acknowledged < received) {
      acknowledged = received;
      connection.ask(near("ACK").arg(received));
    }
  }

  @Override
  public void lost(Connection gone, List<Call<?>> unanswered, Throwable cause) {
    connection = null;
    endTerm(null);
  }

  /** Gives the lease back, so that no writer waits for it. */
  void close() {
    closed = true;
    endTerm(null);
    Connection open = connection;
    if (open != null) {
      open.ask(near("CLOSE"));
      open.close("it is no longer wanted");
    }
  }

  private void endTerm(@Nullable Term next) {
    Term ended = term;
    term = next;
    if (ended != null) {
      ended.leasedUntil = System.nanoTime() - CachedKey.LASTING_NANOS;
      ended.over = true;
      cache.sweep();
    }
  }

  static Command near(String verb) {
    return Command.read("HF.NEAR").arg(verb);
  }
}
