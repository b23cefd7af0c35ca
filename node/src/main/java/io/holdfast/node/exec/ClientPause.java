package io.holdfast.node.exec;

import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.session.Session;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Which commands CLIENT PAUSE keeps waiting on this node. Any thread may use it. */
public final class ClientPause {
  /** {@code until} is on the {@code System.nanoTime} clock. */
  private record Pause(long until, boolean writesOnly) {
    boolean isOver() {
      return System.nanoTime() - until >= 0;
    }

    Pause and(Pause other) {
      return new Pause(
          other.until - until > 0 ? other.until : until, writesOnly && other.writesOnly);
    }
  }

  private final AtomicReference<@Nullable Pause> current = new AtomicReference<>();

  ClientPause() {}

  /** A pause that is under way only ever gets longer, or stricter. */
  public void begin(long millis, boolean writesOnly) {
    long nanos = Math.min(TimeUnit.MILLISECONDS.toNanos(millis), Long.MAX_VALUE / 4);
    Pause asked = new Pause(System.nanoTime() + nanos, writesOnly);
    current.updateAndGet(old -> old == null || old.isOver() ? asked : old.and(asked));
  }

  public void end() {
    current.set(null);
  }

  boolean holds(Session session, Command command) {
    Pause pause = current.get();
    return pause != null && holds(pause, session, command);
  }

  private boolean holds(Pause pause, Session session, Command command) {
    if (pause.isOver()) {
      current.compareAndSet(pause, null);
      return false;
    } else if (session.current.isSleeping()) {
      return false; // It began before the pause, and must be able to time out.
    } else if (session.entrance == Entrance.LINK && !isClientsRequest(session, command)) {
      return false;
    }
    Session.Transaction queue = session.transaction;
    return !pause.writesOnly
        || (command.is(Flag.RUNS_QUEUE) ? queue != null && queue.mayWrite() : command.mayWrite());
  }

  /** A link also carries the frames around a request, and messages that other shards have taken. */
  private static boolean isClientsRequest(Session session, Command command) {
    boolean queued = session.transaction != null && !command.is(Flag.NOT_QUEUED);
    boolean relayed = command.is(Flag.INTERNAL) && command.is(Flag.MAY_REPLICATE);
    return command.usesStore() && !queued && !relayed;
  }
}
