package io.holdfast.node.rdb;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.channels.FileChannel;

/**
 * Writes an RDB file into an empty channel, which the caller forces and closes. The header is
 * written last, so no server takes an unfinished file. Aux fields describe another server, and are
 * left out. A channel's failure is thrown as {@link java.io.UncheckedIOException}.
 */
public final class RdbWriter extends ValueWriter implements RdbVisitor {
  private final long headerAt;
  private int database = -1;
  private Slice key = new Slice();

  public RdbWriter(FileChannel file, Dialect dialect) {
    super(new RdbOutput(file), dialect);
    headerAt = out.blank(RdbVersion.HEADER_BYTES);
  }

  /** The key must stay as it is until the value's {@link #begin}. */
  @Override
  public void key(int database, Slice key, long expiresAt, long idleSeconds, long frequency) {
    if (database != this.database) {
      out.unsignedByte(Codes.SELECT);
      out.number(database);
      this.database = database;
    }
    if (expiresAt != NONE) {
      out.unsignedByte(Codes.EXPIRY_MILLIS);
      out.time(expiresAt);
    }
    if (idleSeconds != NONE) {
      out.require(RdbVersion.USAGE);
      out.unsignedByte(Codes.IDLE);
      out.number(idleSeconds);
    }
    if (frequency != NONE) {
      out.require(RdbVersion.USAGE);
      out.unsignedByte(Codes.FREQUENCY);
      out.unsignedByte((int) frequency);
    }
    this.key = key;
  }

  @Override
  void afterType() {
    out.string(key);
  }

  /** Completes the file, and returns the version that its contents needed. */
  public RdbVersion finish() {
    RdbVersion version = out.version();
    out.fill(headerAt, Slice.of(version.header().getBytes(US_ASCII)));
    out.unsignedByte(Codes.END);
    out.finish();
    return version;
  }
}
