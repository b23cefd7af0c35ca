package io.holdfast.node.rdb;

import io.holdfast.node.fuzz.Subject;
import java.io.IOException;
import java.util.Arrays;

/**
 * The RDB readers, which must take an input or throw {@link RdbException}. Each input is tried as a
 * file, and as a payload whose version is its first byte and whose checksum is true. A payload that
 * passes validation must also be written and read back unchanged, and each goes through RESTORE.
 */
public final class RdbTarget {
  private RdbTarget() {}

  /** Starting the node is slow under instrumentation, and must not count as an input's time. */
  public static void fuzzerInitialize() throws IOException {
    Subject.get();
  }

  public static void fuzzerTestOneInput(byte[] data) {
    takesFile(data);
    takesPayload(data);
  }

  static boolean takesFile(byte[] data) {
    try {
      Transcript.ofFile(data);
      return true;
    } catch (RdbException e) {
      return false;
    }
  }

  static boolean takesPayload(byte[] data) {
    if (data.length == 0) {
      return false;
    }
    byte[] bytes = Samples.withFooter(Arrays.copyOfRange(data, 1, data.length), data[0]);
    DumpPayload payload;
    try {
      payload = DumpPayload.open(Slice.of(bytes), 1 << 20);
      payload.validate();
    } catch (RdbException e) {
      new RestoreCheck().run(bytes, null);
      return false;
    }
    String read = Transcript.ofPayload(bytes);
    String rewritten = Transcript.ofPayload(Samples.dump(Dialect.VALKEY, payload::read));
    if (!read.equals(rewritten)) {
      throw new AssertionError(read + " was rewritten as " + rewritten);
    }
    new RestoreCheck().run(bytes, read);
    return true;
  }
}
