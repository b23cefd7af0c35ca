package io.holdfast.node.tracking;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.session.Tracker;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A key, and the clients that have read it since it last changed. Most keys have one. */
final class TrackedKey {
  /** About what the Java heap spends on a key besides its name, and on each further tracker. */
  private static final int OVERHEAD = 72;

  private static final int TRACKER_BYTES = 64;

  final long hash;
  final byte[] name;

  /** The next in its bucket. */
  @Nullable TrackedKey next;

  private final Tracker first;
  private @Nullable Set<Tracker> others;

  TrackedKey(long hash, byte[] name, Tracker first) {
    this.hash = hash;
    this.name = name;
    this.first = first;
  }

  boolean is(long key, int length, long wanted) {
    boolean same = hash == wanted && name.length == length;
    for (int i = 0; same && i < length; i++) {
      same = name[i] == Mem.getByte(key + i);
    }
    return same;
  }

  /** Returns whether the tracker is new to this key. */
  boolean add(Tracker tracker) {
    if (first.equals(tracker)) {
      return false;
    } else if (others == null) {
      others = new HashSet<>(2);
    }
    return others.add(tracker);
  }

  void forEachTracker(Consumer<Tracker> action) {
    action.accept(first);
    if (others != null) {
      others.forEach(action);
    }
  }

  int trackers() {
    return others == null ? 1 : 1 + others.size();
  }

  long bytes() {
    return OVERHEAD + name.length + (others == null ? 0 : (others.size() + 2L) * TRACKER_BYTES);
  }
}
