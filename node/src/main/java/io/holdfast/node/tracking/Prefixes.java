package io.holdfast.node.tracking;

import io.holdfast.node.session.Tracker;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;

/** The trackers that hear of every key with some prefix. Names are Latin-1. Thread-safe. */
public final class Prefixes {
  private final ConcurrentNavigableMap<String, Set<Tracker>> audiences =
      new ConcurrentSkipListMap<>();
  private final Map<Tracker, List<String>> byTracker = new HashMap<>();

  Prefixes() {}

  /** Replaces a tracker's prefixes. Those that it keeps are heard throughout. */
  public synchronized void set(Tracker tracker, Set<String> prefixes) {
    for (String prefix : prefixes) {
      audiences.computeIfAbsent(prefix, _ -> ConcurrentHashMap.newKeySet()).add(tracker);
    }
    for (String prefix : byTracker.getOrDefault(tracker, List.of())) {
      if (!prefixes.contains(prefix)) {
        audiences.computeIfPresent(
            prefix,
            (_, audience) -> audience.remove(tracker) && audience.isEmpty() ? null : audience);
      }
    }
    byTracker.compute(tracker, (_, _) -> prefixes.isEmpty() ? null : List.copyOf(prefixes));
  }

  public int size() {
    return audiences.size();
  }

  boolean isEmpty() {
    return audiences.isEmpty();
  }

  /**
   * Shows each prefix of the key that has an audience, longest first. Whatever else is a prefix of
   * the key must also be one of its neighbour in sorted order, so each step shortens the search.
   */
  void forEachOf(String key, Consumer<String> visitor) {
    for (String next = audiences.floorKey(key); next != null; ) {
      int common = 0;
      while (common < Math.min(next.length(), key.length())
          && next.charAt(common) == key.charAt(common)) {
        common++;
      }
      if (common == next.length()) {
        visitor.accept(next);
        next = audiences.lowerKey(next);
      } else {
        next = audiences.floorKey(key.substring(0, common));
      }
    }
  }

  Collection<Tracker> audienceOf(String prefix) {
    return audiences.getOrDefault(prefix, Set.of());
  }
}
