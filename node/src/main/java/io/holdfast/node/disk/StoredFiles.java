package io.holdfast.node.disk;

import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.cluster.StoredCopy;
import io.holdfast.node.cluster.StoredCopy.Ending;
import io.holdfast.node.cluster.StoredCopy.Run;
import io.holdfast.node.disk.SnapshotFile.Header;
import io.holdfast.protocol.cluster.History;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot and its log say, short of their keys. Finding out changes no file.
 *
 * @param segments those that continue the snapshot; none if no log does
 * @param scan of those segments; null if there are none
 * @param flushFailed whether the log may lack writes that the system had taken
 * @param damage in the log. The snapshot is checked only as it is loaded.
 */
record StoredFiles(
    Header header,
    long snapshotBytes,
    List<Segment> segments,
    @Nullable LogScan scan,
    boolean flushFailed,
    @Nullable String damage) {

  /** There must be a snapshot. Throws {@link DamagedFile} if its header is no good. */
  static StoredFiles inspect(Disk disk) throws IOException {
    Header header;
    long bytes;
    try (SnapshotFile.Reader file = new SnapshotFile.Reader(disk)) {
      header = file.readHeader();
      bytes = file.size();
    }
    long start = header.label().offset();
    boolean failed = disk.list().contains(Directory.failureMarker(header.generation()));
    List<Segment> all = Segment.list(disk, header.generation());
    List<Segment> segments = Segment.from(start, all);
    LogScan scan = segments.isEmpty() ? null : LogScan.of(disk, segments, failed);
    if (scan != null && scan.mark() != null && scan.offset() >= start) {
      return new StoredFiles(header, bytes, segments, scan, failed, scan.damage());
    }
    String damage = scan == null ? null : scan.damage();
    // A first segment that was torn before its mark was flushed holds nothing acknowledged.
    boolean unused = all.isEmpty() || all.getFirst().equals(firstSegment(header));
    if (damage == null && !unused) {
      damage =
          new DamagedFile(
                  disk.pathOf(all.getFirst().name()),
                  "the log does not continue the snapshot, which ends at offset " + start)
              .getMessage();
    }
    return new StoredFiles(header, bytes, List.of(), null, failed, damage);
  }

  static Segment firstSegment(Header header) {
    return new Segment(header.generation(), header.label().offset(), 0);
  }

  @Nullable Mark mark() {
    return scan == null ? null : scan.mark();
  }

  /** The log's offset at the end of the files. */
  long offset() {
    return scan == null ? header.label().offset() : scan.offset();
  }

  /** Whether they hold no key and are of no history. */
  boolean isBlank() {
    return header.empty()
        && offset() == header.label().offset()
        && label().history().equals(History.EMPTY);
  }

  /** The run that wrote to the files last. */
  long incarnation() {
    Mark mark = mark();
    return mark == null ? header.incarnation() : mark.incarnation();
  }

  /** When the newest write in them was made, at the latest. */
  long writtenAt() {
    return Math.max(header.savedAt(), scan == null ? 0 : scan.writtenAt());
  }

  StoredCopy describe(String bootId, long nowMillis) {
    Mark mark = mark();
    long age = nowMillis - writtenAt();
    if (mark == null) {
      SnapshotLabel label = header.label();
      return StoredCopy.of(damage == null ? label : withHistory(label, label.history()), age);
    }
    return new StoredCopy(mark.labelAt(offset()), damage == null ? runs() : List.of(), bootId, age);
  }

  /** What the log is of. A snapshot that no run stands behind is in no history. */
  SnapshotLabel label() {
    Mark mark = mark();
    if (mark != null) {
      return mark.labelAt(offset());
    }
    SnapshotLabel saved = header.label();
    return withHistory(saved, saved.standsFor().isEmpty() ? History.EMPTY : saved.history());
  }

  /** The earlier runs that the files stand for. */
  List<Run> runs() {
    Mark mark = mark();
    if (mark == null) {
      return header.label().standsFor().stream()
          .map(member -> new Run(member, "", Ending.STOPPED))
          .toList();
    }
    List<Run> runs = new ArrayList<>(mark.runs());
    if (flushFailed && !runs.isEmpty()) {
      Run last = runs.removeLast();
      runs.add(new Run(last.member(), last.bootId(), Ending.FAILED));
    }
    return runs;
  }

  private static SnapshotLabel withHistory(SnapshotLabel label, History history) {
    return new SnapshotLabel(label.clusterId(), label.shard(), history, label.offset(), List.of());
  }
}
