package io.holdfast.node.disk;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One file of the log, named {@code log-GENERATION-OFFSET-POSITION}.
 *
 * @param generation a random number that a snapshot and the segments which continue it share, so
 *     that the files of another history never mix with them
 * @param offset the log's, at the segment's first record
 * @param position how many bytes the generation's earlier segments held
 */
record Segment(long generation, long offset, long position) {
  private static final Pattern NAME = Pattern.compile("log-([0-9a-f]{16})-([0-9]{18})-([0-9]{18})");

  String name() {
    return String.format(Locale.ROOT, "log-%016x-%018d-%018d", generation, offset, position);
  }

  static Optional<Segment> named(String name) {
    Matcher parts = NAME.matcher(name);
    if (!parts.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        new Segment(
            Long.parseUnsignedLong(parts.group(1), 16),
            Long.parseLong(parts.group(2)),
            Long.parseLong(parts.group(3))));
  }

  /** A generation's segments, in order. */
  static List<Segment> list(Disk disk, long generation) throws IOException {
    return disk.list().stream()
        .flatMap(name -> named(name).stream())
        .filter(segment -> segment.generation() == generation)
        .sorted(Comparator.comparingLong(Segment::position))
        .toList();
  }

  /**
   * Those that hold the log from this offset on; none if they do not reach back to it. One that
   * begins right there may be torn before its mark, so the one before it is among them.
   */
  static List<Segment> from(long offset, List<Segment> segments) {
    int before = (int) segments.stream().filter(segment -> segment.offset() < offset).count();
    List<Segment> rest = segments.subList(Math.max(0, before - 1), segments.size());
    return rest.isEmpty() || rest.getFirst().offset() > offset ? List.of() : List.copyOf(rest);
  }
}
