package io.holdfast.node.exec;

import io.holdfast.node.session.Session;
import io.holdfast.node.store.Reclaimer;
import io.holdfast.node.store.Reclaimer.Room;
import io.holdfast.node.store.Store;
import java.util.concurrent.TimeUnit;

/**
 * Makes room for one thread's writes, half a millisecond at a turn. A large value can displace
 * thousands of small ones, and no other client should have to wait for that. Between its turns a
 * write has a claim on the room it has made, or smaller writes would keep taking it.
 */
public final class RoomMaker {
  private static final long SLICE = TimeUnit.MICROSECONDS.toNanos(500);

  private final Store store;
  private final Reclaimer reclaimer;
  private boolean yielded;

  RoomMaker(Store store, Reclaimer reclaimer) {
    this.store = store;
    this.reclaimer = reclaimer;
  }

  /** For a command that is about to run, in a turn that began at this time. */
  Room forCommand(Session session, long bytes, long turnNanos) {
    session.dropClaim();
    Room room = reclaimer.makeRoom(bytes, turnNanos + SLICE);
    if (room != Room.UNFINISHED) {
      return room;
    }
    session.claim = store.claim(roomUpTo(bytes));
    yielded = session.claim != null;
    return yielded ? Room.CONTENDED : reclaimer.makeRoom(bytes);
  }

  /** For part of a request that is still arriving. Returns how much of it now fits, or -1. */
  long forInput(long bytes, long turnNanos) {
    Room room = reclaimer.makeRoom(bytes, turnNanos + SLICE);
    yielded = room == Room.UNFINISHED;
    return room == Room.FULL ? -1 : yielded ? roomUpTo(bytes) : bytes;
  }

  boolean takeYielded() {
    boolean did = yielded;
    yielded = false;
    return did;
  }

  private long roomUpTo(long bytes) {
    return Math.clamp(store.effectiveLimit() - store.pool().used(), 0, bytes);
  }
}
