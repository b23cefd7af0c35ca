package io.holdfast.sentinel.core;

import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.cluster.ClusterMap;
import java.util.ArrayList;
import java.util.List;

/**
 * What the sentinels replicate: the map and the latest events. It is immutable, and its JSON is the
 * Raft snapshot.
 *
 * @param events the last {@link #MAX_EVENTS}, oldest first
 */
public record ClusterState(ClusterMap map, List<ClusterEvent> events) {
  public static final int MAX_EVENTS = 4096;
  public static final ClusterState EMPTY = new ClusterState(ClusterMap.EMPTY, List.of());

  public ClusterState {
    events = List.copyOf(events);
  }

  /**
   * The state after a committed change: this very object if the change's conditions no longer hold.
   *
   * @param timeMillis the wall clock, as stored in the log entry
   */
  public ClusterState apply(Change change, long timeMillis) {
    Transition transition = new Transition(map, timeMillis);
    if (!transition.apply(change)) {
      return this;
    }
    List<ClusterEvent> all = new ArrayList<>(events);
    long number = lastEvent();
    for (EventDraft draft : transition.drafts()) {
      all.add(
          new ClusterEvent(++number, timeMillis, draft.name(), draft.payload(), draft.fields()));
    }
    return new ClusterState(
        transition.result(), all.subList(Math.max(0, all.size() - MAX_EVENTS), all.size()));
  }

  /** The number of the latest event, or 0. */
  public long lastEvent() {
    return events.isEmpty() ? 0 : events.getLast().number();
  }

  /** The events after {@code number} that are still kept. */
  public List<ClusterEvent> eventsAfter(long number) {
    int count = Math.clamp(lastEvent() - Math.max(0, number), 0, events.size());
    return events.subList(events.size() - count, events.size());
  }
}
