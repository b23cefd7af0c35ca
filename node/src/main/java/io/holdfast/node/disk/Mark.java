package io.holdfast.node.disk;

import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.cluster.StoredCopy.Ending;
import io.holdfast.node.cluster.StoredCopy.Run;
import io.holdfast.protocol.cluster.History;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * All that the log's files say besides the records. The last mark is the one that counts, and each
 * segment begins by repeating it.
 *
 * @param incarnation of the run that wrote it
 * @param runs those whose acknowledgements the files hold, oldest first
 */
record Mark(String clusterId, String shard, History history, long incarnation, List<Run> runs) {
  /** JSON may leave out anything. */
  Mark {
    Stream.of(clusterId, shard, history).forEach(Objects::requireNonNull);
    runs = List.copyOf(runs);
    for (Run run : runs) {
      Stream.of(run.member().id(), run.bootId(), run.ending()).forEach(Objects::requireNonNull);
    }
  }

  SnapshotLabel labelAt(long offset) {
    return new SnapshotLabel(clusterId, shard, history, offset, List.of());
  }

  /** Whether it tells a reader that nothing was acknowledged which had not been flushed. */
  boolean promisesFlushes() {
    return !runs.isEmpty() && runs.getLast().ending() != Ending.WRITING;
  }

  boolean wasWrittenOn(String bootId) {
    return !bootId.isEmpty() && !runs.isEmpty() && runs.getLast().bootId().equals(bootId);
  }
}
