package io.holdfast.node.rdb;

import io.holdfast.node.rdb.RdbException.Reason;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * What {@code DUMP} or {@code FUNCTION DUMP} returned. It is read where it lies, so its bytes must
 * outlive this object. Each method throws {@link RdbException} for what cannot be taken.
 *
 * <pre>
 * type and value, or functions; version (2); CRC-64 (8)
 * </pre>
 */
public final class DumpPayload {
  private static final int FOOTER_BYTES = Short.BYTES + Long.BYTES;

  /**
   * What a sound value holds.
   *
   * @param elements its elements, members, fields or entries; 1 for a string
   * @param bytes the lengths of all its strings, expanded
   * @param readers a stream's groups and their consumers
   * @param pending the pending entries of all those groups
   */
  public record Summary(RdbType type, long elements, long bytes, long readers, long pending) {}

  private final MemorySegment body;
  private final RdbVersion version;
  private final long maxBytes;

  private DumpPayload(MemorySegment body, RdbVersion version, long maxBytes) {
    this.body = body;
    this.version = version;
    this.maxBytes = maxBytes;
  }

  /**
   * Checks the version and the checksum.
   *
   * @param maxBytes the most that the contents may expand to, since a small payload can hold much
   */
  public static DumpPayload open(Slice payload, long maxBytes) {
    MemorySegment bytes = payload.toNative();
    int length = payload.length() - FOOTER_BYTES;
    try (RdbInput in = new RdbInput(bytes, 0);
        Scratch view = new Scratch()) {
      if (length < 0) {
        throw in.refuse(Reason.CHECKSUM, "the payload is too short to have a checksum");
      }
      in.bytes(length, view);
      RdbVersion version = new RdbVersion((int) in.littleEndian(Short.BYTES) & 0xffff);
      if (in.checksum() != in.littleEndian(Long.BYTES)) {
        throw in.refuse(Reason.CHECKSUM, "the payload's checksum is wrong");
      }
      version.check(in);
      return new DumpPayload(bytes.asSlice(0, length), version, maxBytes);
    }
  }

  public RdbVersion version() {
    return version;
  }

  /**
   * Checks all that {@link #read} does, and that the value is within the limit, is no empty
   * collection, and repeats no member, field, group or consumer.
   */
  public Summary validate() {
    return validate(() -> {});
  }

  /** The same, running {@code step} for each element. */
  public Summary validate(Runnable step) {
    try (RdbInput in = new RdbInput(body, maxBytes);
        Validator validator = new Validator(in, maxBytes)) {
      read(in, new PacedVisitor(validator, step));
      return validator.summary();
    }
  }

  /** Gives the value to a visitor. After {@link #validate}, this finds nothing to refuse. */
  public void read(ValueVisitor visitor) {
    try (RdbInput in = new RdbInput(body, maxBytes)) {
      read(in, visitor);
    }
  }

  private void read(RdbInput in, ValueVisitor visitor) {
    try (ValueReader values = new ValueReader(in, version, visitor)) {
      values.read(in.unsignedByte());
    }
    if (in.hasMore()) {
      throw in.damaged("the payload goes on after its value");
    }
  }

  /** The source of each library in what {@code FUNCTION DUMP} returned. */
  public List<byte[]> functions() {
    List<byte[]> libraries = new ArrayList<>();
    try (RdbInput in = new RdbInput(body, maxBytes);
        Scratch text = new Scratch()) {
      for (long total = 0; in.hasMore(); ) {
        if (in.unsignedByte() != Codes.FUNCTION) {
          throw in.damaged("the payload holds something other than functions");
        }
        Slice source = in.string(text);
        total += source.length();
        Validator.checkSize(in, total, maxBytes);
        libraries.add(source.toBytes());
      }
    }
    return libraries;
  }
}
