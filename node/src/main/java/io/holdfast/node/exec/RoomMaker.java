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

  RoomMaker(Store store, Reclaimer reclaimer) {
    this.store = store;
    this.reclaimer = reclaimer;
  }

  /**
   * For a command that is about to run, in a turn that began at this time. If that is {@code
   * UNFINISHED}, the command has a claim and is to come back at once.
   */
  Room forCommand(Session session, long bytes, long turnNanos) {
    session.current.dropClaim();
    Room room = reclaimer.makeRoom(bytes, turnNanos + SLICE);
    if (room != Room.UNFINISHED) {
      return room;
    }
    return session.current.keepClaim(store.claim(roomUpTo(bytes)))
        ? Room.UNFINISHED
        : reclaimer.makeRoom(bytes);
  }

  /** For part of a request that is still arriving. Returns how much of it now fits, or -1. */
  long forInput(long bytes, long turnNanos) {
    Room room = reclaimer.makeRoom(bytes, turnNanos + SLICE);

    return room == Room.FULL ? -1 : room == Room.UNFINISHED ? roomUpTo(bytes) : bytes;
  }

  private long roomUpTo(long bytes) {
    return Math.clamp(store.effectiveLimit() - store.pool().used(), 0, bytes);
  }
}
