package io.holdfast.protocol.cluster;

/**
 * How far a node's data has come. An epoch has one master, so equal positions mean equal data.
 *
 * @param epoch the epoch of the last record applied; 0 for data from outside the shard's history
 * @param offset the log offset just past that record
 */
public record Position(long epoch, long offset) implements Comparable<Position> {
  @Override
  public int compareTo(Position other) {
    return epoch != other.epoch
        ? Long.compare(epoch, other.epoch)
        : Long.compare(offset, other.offset);
  }
}
