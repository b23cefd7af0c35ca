package io.holdfast.protocol.cluster;

/**
 * Why a node's disk takes no writes.
 *
 * @param cause what the operating system said, or how long it has said nothing
 */
public record DiskFault(Kind kind, String cause) {
  /** What is wrong. */
  public enum Kind {
    /** A write or a flush has not returned. */
    STALLED,
    /** Only the space that is kept for deletes is left. */
    FULL,
    /** A write or a flush failed, so the files cannot be trusted until they are written anew. */
    FAILED
  }

  /** Continues a sentence about the disk. */
  @Override
  public String toString() {
    return switch (kind) {
      case STALLED -> "has stalled (" + cause + ")";
      case FULL -> "is full (" + cause + ")";
      case FAILED -> "has failed (" + cause + ")";
    };
  }
}
