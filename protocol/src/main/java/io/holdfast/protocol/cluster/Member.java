package io.holdfast.protocol.cluster;

/**
 * One run of one node. A restart may have lost data, so it is a different member.
 *
 * @param id kept in the node's directory
 * @param incarnation greater at each start, also when the directory was restored from a backup: the
 *     larger of the previous one plus 1 and the wall clock in milliseconds
 */
public record Member(String id, long incarnation) {
  @Override
  public String toString() {
    return id + "#" + incarnation;
  }
}
