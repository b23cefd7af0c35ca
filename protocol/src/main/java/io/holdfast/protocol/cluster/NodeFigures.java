package io.holdfast.protocol.cluster;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a node tells a sentinel for its dashboard. Counts are since the node started.
 *
 * @param uptimeMillis when they were read, on the node's monotonic clock
 * @param lag by address, how many bytes of the log each replica of a master has yet to acknowledge
 * @param slabs the size classes that hold memory, smallest first
 * @param disk null if the node keeps no log, or has not measured its disk yet
 */
public record NodeFigures(
    long uptimeMillis,
    long commands,
    long hits,
    long misses,
    long keys,
    long clients,
    long usedMemory,
    long maxMemory,
    Map<String, Long> lag,
    List<SizeClass> slabs,
    @Nullable DiskSpace disk) {

  /** The purpose of the link on which they are asked for. */
  public static final String LINK = "figures";

  public NodeFigures withoutSlabs() {
    return new NodeFigures(
        uptimeMillis,
        commands,
        hits,
        misses,
        keys,
        clients,
        usedMemory,
        maxMemory,
        lag,
        List.of(),
        disk);
  }

  /** The free space, the size of the node's files, and the most that they may take. */
  public record DiskSpace(long freeBytes, long usedBytes, long neededBytes) {}

  /** The chunks of one size. */
  public record SizeClass(int chunkBytes, long used, long free) {
    public SizeClass plus(SizeClass other) {
      return new SizeClass(chunkBytes, used + other.used, free + other.free);
    }
  }
}
