package io.holdfast.node.disk;

import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.cluster.StoredCopy.Ending;
import io.holdfast.node.cluster.StoredCopy.Run;
import io.holdfast.protocol.cluster.Member;
import java.util.ArrayList;
import java.util.List;

/**
 * Which history the store's data is of, and which runs' acknowledgements it holds: all that goes
 * into a {@link Mark}.
 *
 * @param label its offset and {@code standsFor} do not count
 * @param named whether the files may say that they hold all that this run acknowledges
 */
record Provenance(
    SnapshotLabel label, List<Run> earlier, Member self, String bootId, boolean named) {
  /** A node that restarts more often than this without registering loses its place in the set. */
  private static final int MOST_RUNS = 64;

  Provenance {
    earlier = List.copyOf(earlier.subList(Math.max(0, earlier.size() - MOST_RUNS), earlier.size()));
  }

  Provenance of(SnapshotLabel next) {
    return new Provenance(next, earlier, self, bootId, named);
  }

  Provenance after(List<Run> runs) {
    return new Provenance(label, runs, self, bootId, named);
  }

  Provenance naming(boolean isNamed) {
    return new Provenance(label, earlier, self, bootId, isNamed);
  }

  /** The same process goes on under another incarnation. */
  Provenance succeededBy(Member next) {
    return new Provenance(label, mark(Ending.WRITING).runs(), next, bootId, named);
  }

  Mark mark(Ending ending) {
    List<Run> runs = new ArrayList<>();
    if (named) {
      runs.addAll(earlier);
      runs.add(new Run(self, bootId, ending));
    }
    return new Mark(label.clusterId(), label.shard(), label.history(), self.incarnation(), runs);
  }
}
