package io.holdfast.client;

import java.util.Deque;
import java.util.Iterator;

/**
 * Keeps a read that is sent again from seeing a write that its thread made after it.
 *
 * <p>A read whose reply is lost simply runs again, so a later write to its key must not have been
 * sent. That write therefore waits for the read's reply. To spare a pipeline that round trip, a
 * read with such a write already queued behind it is made to run once, as a write does: the node
 * records its reply, and the write need not wait.
 *
 * <p>Only reads that their thread does not wait for matter. One instance serves one connection at a
 * time, on the I/O thread.
 */
final class ReadOrder {
  private final Footprints repeatableInFlight = new Footprints();
  private final Footprints laterWrites = new Footprints();

  /** Returns whether the first call of the backlog may be sent now. */
  boolean admitsFirst(Deque<Call<?>> backlog) {
    Call<?> first = backlog.getFirst();
    if (first.command.isWrite()) {
      return !repeatableInFlight.overlap(first);
    }
    if (!first.surveyed && isRepeatable(first)) {
      survey(backlog);
    }
    return true;
  }

  void sent(Call<?> call) {
    if (isRepeatable(call)) {
      call.holdsWrites = true;
      repeatableInFlight.add(call, 1);
    }
  }

  /** The call has been answered, or its connection has gone. */
  void landed(Call<?> call) {
    if (call.holdsWrites) {
      call.holdsWrites = false;
      repeatableInFlight.add(call, -1);
    }
  }

  private void survey(Deque<Call<?>> backlog) {
    for (Iterator<Call<?>> calls = backlog.descendingIterator(); calls.hasNext(); ) {
      Call<?> call = calls.next();
      call.surveyed = true;
      if (call.command.isWrite()) {
        laterWrites.add(call, 1);
      } else if (isRepeatable(call) && call.command.hasKey() && laterWrites.overlap(call)) {
        call.runsOnce = true;
      }
    }
    laterWrites.counts.clear();
  }

  private static boolean isRepeatable(Call<?> call) {
    return !call.runsOnce && !call.awaited && !call.prefersReplica;
  }

  /** Counts calls by thread and key. Hashes that collide cost only a needless wait or record. */
  private static final class Footprints {
    /** Stands for a key in the count of all of a thread's calls. */
    private static final int TOTAL = Command.ANY_KEY + 1;

    private final Tally counts = new Tally();

    void add(Call<?> call, int count) {
      counts.add(entry(call, TOTAL), count);
      counts.add(entry(call, call.command.footprint()), count);
    }

    /** Returns whether a call of the same thread may touch a key that this one does. */
    boolean overlap(Call<?> call) {
      if (!counts.contains(entry(call, TOTAL))) {
        return false;
      }
      int key = call.command.footprint();
      return key == Command.ANY_KEY
          || counts.contains(entry(call, key))
          || counts.contains(entry(call, Command.ANY_KEY));
    }

    private static long entry(Call<?> call, int key) {
      return (long) call.thread << Integer.SIZE | Integer.toUnsignedLong(key);
    }
  }
}
