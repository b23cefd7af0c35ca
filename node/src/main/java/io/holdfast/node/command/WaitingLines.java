package io.holdfast.node.command;

import io.holdfast.node.store.Type;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/**
 * The clients that wait for keys to fill: one line for each key and type, in order of arrival.
 *
 * <p>A change to a key wakes only the head of its line. Whenever a head leaves, for whatever
 * reason, it wakes its successor. So a push of n elements costs n + 1 wake-ups however many wait.
 *
 * <p>No wake-up is lost, because a client finds its keys empty and joins their lines under the same
 * partition locks that a writer needs. No two clients wait for each other, because each joins all
 * of its lines at once: the earliest of them all is at the head of every line it is in.
 *
 * <p>A key is known here by its 64-bit hash alone. The hash is secret, so no client can make two
 * keys share a line.
 */
final class WaitingLines implements KeyObserver {
  private static final int FILTER_SLOTS = 1 << 14;

  private record Name(int db, long hash, Type type) {}

  /** One sleeping command's place in the line of each of its keys. */
  private final class Waiter implements Session.Wait {
    final Session.Link link;
    final Name[] names;
    boolean inLine = true;

    Waiter(Session.Link link, Name[] names) {
      this.link = link;
      this.names = names;
    }

    @Override
    public void end() {
      stepAside();
    }

    @Override
    public void stepAside() {
      if (inLine) {
        inLine = false;
        leave(this);
      }
    }
  }

  private final Engine engine;
  private final Map<Name, SequencedSet<Waiter>> lines = new HashMap<>();

  /** Counts the lines by hash, so that work on other keys need not take the monitor. */
  private final AtomicIntegerArray filter = new AtomicIntegerArray(FILTER_SLOTS);

  WaitingLines(Engine engine) {
    this.engine = engine;
  }

  /** Whether nobody waits for this key ahead of the caller, which holds the key's lock. */
  boolean isTurnOf(Call call, long hash, Type type) {
    if (filter.get(slot(hash)) == 0) {
      return true;
    }
    synchronized (this) {
      SequencedSet<Waiter> line = lines.get(new Name(call.session().db, hash, type));
      return line == null || line.getFirst().equals(call.waitingFor());
    }
  }

  /** The place that the caller's command took in an earlier run, unless it has given that up. */
  static Session.@Nullable Wait placeOf(Call call) {
    return call.waitingFor() instanceof Waiter waiter && waiter.inLine ? waiter : null;
  }

  /** Puts the caller at the back of the lines for these arguments, whose locks it holds. */
  synchronized Session.Wait join(Call call, int first, int last, Type type) {
    if (lines.isEmpty()) {
      engine.observe(this);
    }
    Waiter waiter = new Waiter(call.session().link, new Name[last - first + 1]);
    for (int i = first; i <= last; i++) {
      Name name = new Name(call.session().db, call.args().hash(i), type);
      waiter.names[i - first] = name;
      lines.computeIfAbsent(name, this::openLine).add(waiter);
    }
    return waiter;
  }

  @Override
  public void changed(int db, long key, int length, long hash) {
    if (filter.get(slot(hash)) != 0) {
      synchronized (this) {
        wakeHead(new Name(db, hash, Type.LIST));
        wakeHead(new Name(db, hash, Type.ZSET));
      }
    }
  }

  @Override
  public synchronized void changedAll(int db) {
    lines.keySet().stream().filter(name -> name.db() == db).forEach(this::wakeHead);
  }

  private SequencedSet<Waiter> openLine(Name name) {
    filter.incrementAndGet(slot(name.hash()));
    return new LinkedHashSet<>(2);
  }

  private synchronized void leave(Waiter waiter) {
    for (Name name : waiter.names) {
      SequencedSet<Waiter> line = lines.get(name);
      if (line == null) {
        continue; // The command named this key twice.
      }
      boolean wasHead = line.getFirst().equals(waiter);
      line.remove(waiter);
      if (line.isEmpty()) {
        lines.remove(name);
        filter.decrementAndGet(slot(name.hash()));
      } else if (wasHead) {
        line.getFirst().link.wake();
      }
    }
    if (lines.isEmpty()) {
      engine.stopObserving(this);
    }
  }

  private void wakeHead(Name name) {
    SequencedSet<Waiter> line = lines.get(name);
    if (line != null) {
      line.getFirst().link.wake();
    }
  }

  private static int slot(long hash) {
    return (int) hash & (FILTER_SLOTS - 1);
  }
}
