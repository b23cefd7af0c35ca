package io.holdfast.ops.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** Counts one connection's replies as their bytes go by, without keeping any. */
interface Replies {
  /**
   * Returns how many replies ended within the buffer's bytes before {@code end}.
   *
   * @throws IllegalArgumentException at an error reply, which no benchmark should be timing
   */
  int count(ByteBuffer bytes, int end);

  /** How many nulls and empty arrays have gone by since the last call. */
  int takeMisses();

  /** The failure for the reply that starts at {@code at}. */
  static IllegalArgumentException unwanted(ByteBuffer bytes, int at, int end) {
    byte[] start = new byte[Math.min(200, end - at)];
    bytes.get(at, start);
    String line = new String(start, UTF_8).lines().findFirst().orElse("");
    return new IllegalArgumentException("the server answered " + line);
  }
}
