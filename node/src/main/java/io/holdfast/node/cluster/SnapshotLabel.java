package io.holdfast.node.cluster;

import io.holdfast.protocol.cluster.History;
import io.holdfast.protocol.cluster.Member;
import java.util.List;

/**
 * Says what a snapshot on disk holds. It is stored in the snapshot, as JSON. After loading one, the
 * log is empty and continues at {@code offset}.
 *
 * @param standsFor the incarnations that acknowledged nothing beyond this snapshot; empty unless it
 *     was written at a clean shutdown
 */
public record SnapshotLabel(
    String clusterId, String shard, History history, long offset, List<Member> standsFor) {

  /** The label of a snapshot written outside any cluster. */
  public static final SnapshotLabel STANDALONE =
      new SnapshotLabel("", "", History.EMPTY, 0, List.of());
}
