package io.holdfast.node.rdb;

/** Makes one payload: a value for {@code RESTORE}, or libraries for {@code FUNCTION RESTORE}. */
public final class DumpWriter extends ValueWriter {
  public DumpWriter(Dialect dialect) {
    super(new RdbOutput(null), dialect);
  }

  @Override
  void afterType() {}

  /** Returns the payload, which is in native memory until this writer is closed. */
  public Slice finish() {
    out.littleEndian(out.version().number(), Short.BYTES);
    return out.finish();
  }
}
