package io.holdfast.node.forward;

import io.holdfast.node.session.Tracker;
import io.holdfast.node.tracking.ClientTracker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The tracking clients whose requests have gone into one {@link Pipe}.
 *
 * <p>The master that runs a read also tracks it, and its invalidations come back over the same
 * link, behind the answer. What the master knows goes with that link. So when the link is lost, or
 * falls silent, these clients are told to forget everything.
 */
final class PipeTrackers {
  private final Map<Long, ClientTracker> byNumber = new HashMap<>(0);

  /** Those whose prefixes the master has been sent. */
  private final Set<ClientTracker> broadcasters = new HashSet<>(0);

  boolean isEmpty() {
    return byNumber.isEmpty();
  }

  /** Notes the tracker of a request that joins the pipe, if an invalidation may come of it. */
  void add(ClientTracker tracker, Request request) {
    if (request.setsPrefixes) {
      broadcasters.add(tracker);
    }
    if (request.setsPrefixes || (request.trackerFlags & Frames.REMEMBERS_READS) != 0) {
      byNumber.put(tracker.number(), tracker);
    }
  }

  boolean hasPrefixesOf(ClientTracker tracker) {
    return broadcasters.contains(tracker);
  }

  void received(long body, int length) {
    long number = InvalidationFrames.tracker(body);
    ClientTracker tracker = byNumber.get(number);
    if (number == InvalidationFrames.ALL) {
      invalidateAll();
    } else if (tracker != null) {
      tracker.invalidate(InvalidationFrames.keys(body, length));
    }
  }

  void invalidateAll() {
    byNumber.values().forEach(tracker -> tracker.invalidate(Tracker.EVERYTHING));
  }

  void clear() {
    byNumber.clear();
    broadcasters.clear();
  }

  /** Forgets those that have turned tracking off, and returns the ones that had prefixes. */
  List<ClientTracker> dropThoseOff() {
    byNumber.values().removeIf(tracker -> !tracker.isOn());
    List<ClientTracker> gone = new ArrayList<>(0);
    broadcasters.removeIf(tracker -> !tracker.isOn() && gone.add(tracker));
    return gone;
  }
}
