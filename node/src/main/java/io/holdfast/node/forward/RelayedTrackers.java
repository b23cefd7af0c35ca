package io.holdfast.node.forward;

import io.holdfast.node.cluster.Recall;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.Session;
import io.holdfast.node.session.Tracker;
import io.holdfast.node.tracking.Tracking;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A master's side of {@link PipeTrackers}: the tracking clients behind one link. Each frame says
 * which of them it is for, so only their prefixes are kept here. As a tracker it stands for all.
 */
final class RelayedTrackers implements Tracker, Session.State {
  /** {@code hf.prefixes missed [prefix ...]} sets the prefixes of the frame's tracker. */
  static final String PREFIXES = "hf.prefixes";

  static final Family FAMILY =
      new Family(
          "cluster",
          new Row(
              PREFIXES,
              -2,
              Keys.NONE,
              RelayedTrackers::setPrefixes,
              Flag.INTERNAL,
              Flag.ALLOW_BUSY));

  private final Tracking tracking;
  private final Set<Tracker> broadcasters = new HashSet<>();
  private volatile Session.Link link;

  private RelayedTrackers(Tracking tracking, Session.Link link) {
    this.tracking = tracking;
    this.link = link;
    tracking.add(this);
  }

  /** The tracker of a frame that is {@link Frames#TRACKED}. */
  static Tracker of(long frame, Session session, Tracking tracking) {
    return new Relayed(
        session.state(RelayedTrackers.class, () -> new RelayedTrackers(tracking, session.link)),
        Frames.tracker(frame),
        Frames.trackerHas(frame, Frames.REMEMBERS_READS),
        Frames.trackerHas(frame, Frames.IGNORES_OWN_WRITES));
  }

  @Override
  public Recall.@Nullable Wait invalidate(List<byte[]> keys) {
    link.push(InvalidationFrames.of(InvalidationFrames.ALL, keys));
    return null;
  }

  @Override
  public void discard() {
    link = Session.Link.NOBODY;
    broadcasters.forEach(tracker -> tracking.prefixes().set(tracker, Set.of()));
    broadcasters.clear();
    tracking.remove(this);
  }

  private static void setPrefixes(Call call) {
    Relayed tracker = (Relayed) Objects.requireNonNull(call.session().tracker);
    Set<String> prefixes = new HashSet<>();
    for (int i = 2; i < call.args().count(); i++) {
      prefixes.add(call.args().text(i));
    }
    call.engine().tracking().prefixes().set(tracker, prefixes);
    if (prefixes.isEmpty()) {
      tracker.group().broadcasters.remove(tracker);
    } else {
      tracker.group().broadcasters.add(tracker);
    }
    if (call.args().integer(1) != 0) {
      tracker.invalidate(EVERYTHING);
    }
    call.reply().ok();
  }

  /** One client, which is the same whatever its options for this command are. */
  private record Relayed(
      RelayedTrackers group, long number, boolean remembersReads, boolean ignoresOwnWrites)
      implements Tracker {
    @Override
    public Recall.@Nullable Wait invalidate(List<byte[]> keys) {
      group.link.push(InvalidationFrames.of(number, keys));
      return null;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Relayed that && group.equals(that.group) && number == that.number;
    }

    @Override
    public int hashCode() {
      return 31 * group.hashCode() + Long.hashCode(number);
    }
  }
}
