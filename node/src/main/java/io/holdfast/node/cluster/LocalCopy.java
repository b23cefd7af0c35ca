package io.holdfast.node.cluster;

import io.holdfast.protocol.cluster.History;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Position;
import io.holdfast.protocol.cluster.SyncAnswer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the node's store holds, in terms of the shard's history, and what the node has promised. */
final class LocalCopy {
  private enum Quality {
    /** Empty, or part-way through a full sync. */
    NONE,
    /** From a snapshot that may fall between two offsets, or be of another history; or spoilt. */
    STALE,
    EXACT
  }

  private final MachineConfig config;
  private Quality quality = Quality.NONE;
  private History history = History.EMPTY;
  private long offset;
  private List<Member> inherits = List.of();
  private long promisedUntil;

  LocalCopy(MachineConfig config, long now) {
    this.config = config;
    promisedUntil = now;
    SnapshotLabel label = config.snapshot();
    if (label == null) {
      return;
    }
    quality = Quality.STALE;
    offset = label.offset();
    if (!label.clusterId().equals(config.clusterId()) || !label.shard().equals(config.shard())) {
      return;
    }
    history = label.history();
    inherits = label.standsFor().stream().filter(m -> m.id().equals(config.self().id())).toList();
    if (!inherits.isEmpty()) {
      quality = Quality.EXACT;
      promisedUntil = now + Leases.LONGEST; // A membership comes with the leases it granted.
    }
  }

  boolean hasData() {
    return quality != Quality.NONE;
  }

  @Nullable Position position() {
    return hasData() ? history.positionAt(offset) : null;
  }

  @Nullable Position resumablePosition() {
    return isExact() ? position() : null;
  }

  boolean isExact() {
    return quality == Quality.EXACT;
  }

  /**
   * The store may hold part of a record. It still has every write that the node acknowledged, so it
   * remains a copy of last resort: with no history, its position is below that of any other.
   */
  void spoil() {
    if (hasData()) {
      quality = Quality.STALE;
      history = History.EMPTY;
    }
  }

  History history() {
    return history;
  }

  void reach(long newOffset) {
    offset = newOffset;
  }

  void lead(long epoch, long start, long end) {
    history = (quality == Quality.EXACT ? history : History.EMPTY).branch(epoch, start);
    exactAt(end);
  }

  void follow(SyncAnswer answer) {
    history = answer.history();
    if (answer.fullSync()) {
      quality = Quality.NONE;
    }
  }

  void exactAt(long newOffset) {
    quality = Quality.EXACT;
    offset = newOffset;
  }

  /** Promises not to serve as master before {@code time}. */
  void promise(long time) {
    promisedUntil = Math.max(promisedUntil, time);
  }

  long promisedUntil() {
    return promisedUntil;
  }

  List<Member> inherits() {
    return inherits;
  }

  /** Once registered, the node may acknowledge writes that no earlier incarnation's name covers. */
  void registered() {
    inherits = List.of();
  }

  @Nullable SnapshotLabel label(String clusterId, boolean atRest) {
    if (!hasData()) {
      return null;
    }
    List<Member> standsFor = new ArrayList<>();
    if (atRest && quality == Quality.EXACT) {
      standsFor.addAll(inherits);
      standsFor.add(config.self().member());
    }
    return new SnapshotLabel(clusterId, config.shard(), history, offset, standsFor);
  }
}
