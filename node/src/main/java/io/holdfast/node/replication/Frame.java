package io.holdfast.node.replication;

import io.netty.buffer.ByteBuf;

/**
 * What crosses a replication link: a byte for the kind, a 64-bit value, and for {@link #LOG} and
 * {@link #SNAPSHOT} that many bytes. Those two are byte links that may be cut anywhere.
 */
public enum Frame {
  // From the master.
  LOG,
  SNAPSHOT,
  /** The database and the time that the log is in at {@link #BEGIN}. */
  CONTEXT_DB,
  CONTEXT_TIME,
  /** A snapshot follows, of the store at this offset; and the log from there. */
  BEGIN,
  /** The snapshot is complete. */
  SYNCED,
  /** The master's time, in epoch milliseconds. */
  CLOCK,

  // From the replica.
  /** The log is applied up to this offset, and the disk has acknowledged it. */
  ACK,
  /** Its {@code maxmemory}. */
  LIMIT,
  /** How far below that it is. Negative if above, since a replica cannot evict. */
  ROOM,
  /** The log is flushed up to this offset. From the second format level on. */
  FLUSHED;

  /** A byte that names no kind of frame. */
  static final class Unknown extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    Unknown(int code) {
      super("unknown kind of frame: " + code);
    }
  }

  public static final int HEADER_BYTES = 1 + Long.BYTES;

  private static final Frame[] ALL = values();

  public void write(long value, ByteBuf out) {
    out.writeByte(ordinal()).writeLong(value);
  }

  boolean hasBytes() {
    return this == LOG || this == SNAPSHOT;
  }

  static Frame of(int code) {
    if (code >= ALL.length) {
      throw new Unknown(code);
    }
    return ALL[code];
  }
}
