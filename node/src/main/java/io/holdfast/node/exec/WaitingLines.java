package io.holdfast.node.exec;

import io.holdfast.node.command.CommandException;
import io.holdfast.node.session.Quota;
import io.holdfast.node.session.Session;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.ValueType.Waking;
import io.holdfast.node.value.types.ValueTypes;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The clients that wait for keys to fill: one line for each key and type, in order of arrival.
 *
 * <p>A change to a key wakes only the head of its line. Whenever a head leaves, for whatever
 * reason, it wakes its successor. So a push of n elements costs n + 1 wake-ups however many wait.
 * The exception is a type whose readers take nothing away: there a change wakes the whole line. But
 * those of its readers that share what comes, as a consumer group does, form a <em>team</em>, which
 * has a line of its own and takes turns.
 *
 * <p>No wake-up is lost, because a client finds its keys empty and joins their lines under the same
 * partition locks that a writer needs. No two clients wait for each other, because each joins all
 * of its lines at once: the earliest of them all is at the head of every line it is in.
 *
 * <p>A key is known here by its 64-bit hash alone. The hash is secret, so no client can make two
 * keys share a line.
 *
 * <p>A line costs over 200 bytes. So a <em>wide</em> waiter, one with very many keys, opens none:
 * it keeps {@link KeyHashes}, and its ticket gives its place among the others. Every change to a
 * key asks each wide waiter, so there can be only a few.
 */
public final class WaitingLines implements KeyObserver {
  private static final int FILTER_SLOTS = 1 << 14;

  private static final long LINES_LIMIT = 32 << 20;
  private static final int LINE_BYTES = 168;
  private static final int TEAM_LINE_BYTES = 400;
  private static final int PLACE_BYTES = 72;
  private static final int MOST_KEYS_IN_LINES = 1 << 14;

  private static final long WIDE_LIMIT = 80 << 20;

  /** What a wide waiter counts as at least, which keeps them to 20. */
  private static final long LEAST_WIDE_BYTES = 4 << 20;

  /** The team of a waiter that is in none. */
  public static final long NO_TEAM = 0;

  private record Name(int db, long hash, Type type, long team) {
    Name(int db, long hash, Type type) {
      this(db, hash, type, NO_TEAM);
    }

    boolean isOfTeam() {
      return team != NO_TEAM;
    }

    Name withoutTeam() {
      return new Name(db, hash, type);
    }
  }

  /** One sleeping command's place in the line of each of its keys. */
  private abstract class Waiter implements Session.Wait {
    final long ticket = ++tickets;
    final Session.Link link;
    final Quota.Share share;
    boolean inLine = true;

    Waiter(Session.Link link, Quota.Share share) {
      this.link = link;
      this.share = share;
    }

    /** Wakes those who were behind it. */
    abstract void leave();

    @Override
    public void end() {
      stepAside();
    }

    @Override
    public void stepAside() {
      if (inLine) {
        inLine = false;
        remove(this);
      }
    }
  }

  private final class Narrow extends Waiter {
    final Name[] names;

    Narrow(Session.Link link, Quota.Share share, Name[] names) {
      super(link, share);
      this.names = names;
    }

    @Override
    void leave() {
      for (Name name : names) {
        boolean wasHead = equals(head(name));
        SequencedSet<Waiter> line = lines.get(name); // Null if the command named this key twice.
        if (line != null && line.remove(this) && line.isEmpty()) {
          closeLine(name);
        }
        if (wasHead) {
          passTurn(name);
        }
      }
    }
  }

  private final class Wide extends Waiter {
    final int db;
    final Type type;
    final KeyHashes hashes;

    Wide(Session session, Quota.Share share, Type type, KeyHashes hashes) {
      super(session.link, share);
      this.db = session.db;
      this.type = type;
      this.hashes = hashes;
    }

    boolean waitsFor(Name name) {
      return name.db() == db
          && name.type() == type
          && !name.isOfTeam()
          && hashes.contains(name.hash());
    }

    @Override
    void leave() {
      wide = Arrays.stream(wide).filter(other -> !other.equals(this)).toArray(Wide[]::new);
      lines.keySet().stream().filter(this::waitsFor).forEach(WaitingLines.this::passTurn);
      wakeWide(db);
    }
  }

  private final KeyEvents events;
  private final Quota linesQuota = new Quota();
  private final Quota wideQuota = new Quota();
  private final Map<Name, SequencedSet<Waiter>> lines = new HashMap<>();

  /** The names of the teams' lines, under that of their key's own line. */
  private final Map<Name, Set<Name>> teams = new HashMap<>();

  /** The types that have ever been waited for. */
  private final Map<Type, Waking> waking = new EnumMap<>(Type.class);

  /** Counts the lines by hash, so that work on other keys need not take the monitor. */
  private final AtomicIntegerArray filter = new AtomicIntegerArray(FILTER_SLOTS);

  /** In order of arrival. */
  private volatile Wide[] wide = {};

  private long tickets;
  private int waiters;

  WaitingLines(KeyEvents events) {
    this.events = events;
  }

  /** Whether nobody waits for this key ahead of the caller, which holds the key's lock. */
  public boolean isTurnOf(Call call, long hash, Type type) {
    if (!mayBeAwaited(hash)) {
      return true;
    }
    synchronized (this) {
      Waiter head = head(new Name(call.session().db, hash, type));
      return head == null || head.equals(call.waitingFor());
    }
  }

  /** The place that the caller's command took in an earlier run, unless it has given that up. */
  public static Session.@Nullable Wait placeOf(Call call) {
    return call.waitingFor() instanceof Waiter waiter && waiter.inLine ? waiter : null;
  }

  /**
   * Puts the caller at the back of the lines for these arguments, whose locks it holds.
   *
   * @param team a secret hash of the team's name, or {@link #NO_TEAM}; a wide waiter joins none
   * @throws CommandException if there is no room for so many keys
   */
  public Session.Wait join(Call call, int first, int last, Type type, long team) {
    Waiter waiter =
        last - first < MOST_KEYS_IN_LINES ? joinLines(call, first, last, type, team) : null;
    return waiter != null ? waiter : joinWide(call, first, last, type);
  }

  @Override
  public void changed(int db, long key, int length, long hash) {
    if (mayBeAwaited(hash)) {
      synchronized (this) {
        for (Type type : waking.keySet()) {
          wake(new Name(db, hash, type));
        }
      }
    }
  }

  @Override
  public synchronized void changedAll(int db) {
    lines.keySet().stream().filter(name -> name.db() == db).forEach(this::wake);
    wakeWide(db);
  }

  private synchronized @Nullable Waiter joinLines(
      Call call, int first, int last, Type type, long team) {
    int lineBytes = team == NO_TEAM ? LINE_BYTES : TEAM_LINE_BYTES;
    Name[] names = new Name[last - first + 1];
    long bytes = 0;
    for (int i = 0; i < names.length; i++) {
      names[i] = new Name(call.session().db, call.args().hash(first + i), type, team);
      bytes += lines.containsKey(names[i]) ? PLACE_BYTES : PLACE_BYTES + lineBytes;
    }
    Quota.Share share = linesQuota.new Share();
    if (!share.growTo(bytes, LINES_LIMIT)) {
      return null;
    }
    Waiter waiter = new Narrow(call.session().link, share, names);
    for (Name name : names) {
      lines.computeIfAbsent(name, this::openLine).add(waiter);
    }
    return count(waiter, type);
  }

  private Waiter joinWide(Call call, int first, int last, Type type) {
    int keys = last - first + 1;
    Quota.Share share = wideQuota.new Share();
    if (!share.growTo(Math.max(LEAST_WIDE_BYTES, KeyHashes.bytesFor(keys)), WIDE_LIMIT)) {
      throw new CommandException(
          "OOM blocked clients are waiting for too many keys to add " + keys + " more");
    }
    KeyHashes hashes = new KeyHashes(call.args(), first, last);
    synchronized (this) {
      Wide waiter = new Wide(call.session(), share, type, hashes);
      wide = Stream.concat(Arrays.stream(wide), Stream.of(waiter)).toArray(Wide[]::new);
      return count(waiter, type);
    }
  }

  private Waiter count(Waiter waiter, Type type) {
    waking.computeIfAbsent(type, _ -> new ValueTypes().of(type).waking());
    if (waiters++ == 0) {
      events.observe(this);
    }
    return waiter;
  }

  private SequencedSet<Waiter> openLine(Name name) {
    filter.incrementAndGet(slot(name.hash()));
    if (name.isOfTeam()) {
      teams.computeIfAbsent(name.withoutTeam(), _ -> new LinkedHashSet<>(2)).add(name);
    }
    return new LinkedHashSet<>(2);
  }

  private void closeLine(Name name) {
    lines.remove(name);
    filter.decrementAndGet(slot(name.hash()));
    if (name.isOfTeam()) {
      teams.computeIfPresent(
          name.withoutTeam(), (_, names) -> names.remove(name) && names.isEmpty() ? null : names);
    }
  }

  private synchronized void remove(Waiter waiter) {
    waiter.leave();
    waiter.share.release();
    if (--waiters == 0) {
      events.stopObserving(this);
    }
  }

  private boolean mayBeAwaited(long hash) {
    for (Wide waiter : wide) {
      if (waiter.hashes.contains(hash)) {
        return true;
      }
    }
    return filter.get(slot(hash)) != 0;
  }

  private @Nullable Waiter head(Name name) {
    SequencedSet<Waiter> line = lines.get(name);
    Waiter first = line == null ? null : line.getFirst();
    for (Wide waiter : wide) {
      if ((first == null || waiter.ticket < first.ticket) && waiter.waitsFor(name)) {
        return waiter;
      }
    }
    return first;
  }

  private void wake(Name name) {
    if (takesTurns(name)) {
      passTurn(name);
      return;
    }
    teams.getOrDefault(name, Set.of()).forEach(this::passTurn);
    SequencedSet<Waiter> line = lines.get(name);
    if (line != null) {
      line.forEach(waiter -> waiter.link.wake());
    }
    for (Wide waiter : wide) {
      if (waiter.waitsFor(name)) {
        waiter.link.wake();
      }
    }
  }

  private void passTurn(Name name) {
    Waiter head = takesTurns(name) ? head(name) : null;
    if (head != null) {
      head.link.wake();
    }
  }

  private boolean takesTurns(Name name) {
    return name.isOfTeam() || waking.get(name.type()) == Waking.IN_TURN;
  }

  private void wakeWide(int db) {
    Arrays.stream(wide).filter(waiter -> waiter.db == db).forEach(waiter -> waiter.link.wake());
  }

  private static int slot(long hash) {
    return (int) hash & (FILTER_SLOTS - 1);
  }
}
