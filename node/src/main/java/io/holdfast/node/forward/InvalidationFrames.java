package io.holdfast.node.forward;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.session.Push;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * The body of a {@link Frames#PUSH} that is an invalidation. No message for a subscriber begins
 * with a zero.
 *
 * <pre>
 * | 0 zero | 1 the tracker's number, or ALL | 9 words: the keys, or none for everything
 * </pre>
 */
final class InvalidationFrames {
  /** In place of a number: every tracker that has used the link. */
  static final long ALL = 0;

  private static final int TRACKER = 1;
  private static final int KEYS = 9;

  private InvalidationFrames() {}

  static Push of(long tracker, List<byte[]> keys) {
    int length = KEYS + keys.stream().mapToInt(key -> Integer.BYTES + key.length).sum();
    ByteBuffer body = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    body.put((byte) 0).putLong(tracker);
    keys.forEach(key -> body.putInt(key.length).put(key));
    return new Push(body.array(), 0);
  }

  static boolean is(long body) {
    return Mem.getByte(body) == 0;
  }

  static long tracker(long body) {
    return Mem.getLong(body + TRACKER);
  }

  static List<byte[]> keys(long body, int length) {
    List<byte[]> keys = new ArrayList<>(1);
    for (long at = body + KEYS; at < body + length; at += Integer.BYTES + Mem.getInt(at)) {
      keys.add(Mem.toBytes(at + Integer.BYTES, Mem.getInt(at)));
    }
    return keys;
  }
}
