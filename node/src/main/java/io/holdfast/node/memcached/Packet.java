package io.holdfast.node.memcached;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;

/**
 * The header of a binary request or response, big-endian. Extras, key and value follow it.
 *
 * <pre>
 * | 0 magic | 1 opcode | 2 key length: 2 | 4 extras length | 5 unused | 6 status: 2 |
 * | 8 length of all that follows: 4 | 12 opaque: 4 | 16 CAS token: 8 |
 * </pre>
 */
final class Packet {
  static final int HEADER_BYTES = 24;

  private static final int REQUEST_MAGIC = 0x80;
  private static final int RESPONSE_MAGIC = 0x81;
  private static final int OPCODE = 1;
  private static final int KEY_LENGTH = 2;
  private static final int EXTRAS_LENGTH = 4;
  private static final int BODY_LENGTH = 8;
  private static final int OPAQUE = 12;
  private static final int TOKEN = 16;

  private Packet() {}

  static boolean isRequest(long packet) {
    return Mem.getUnsignedByte(packet) == REQUEST_MAGIC;
  }

  static int opcode(long packet) {
    return Mem.getUnsignedByte(packet + OPCODE);
  }

  static int keyLength(long packet) {
    return Character.reverseBytes((char) Mem.getUnsignedShort(packet + KEY_LENGTH));
  }

  static int extrasLength(long packet) {
    return Mem.getUnsignedByte(packet + EXTRAS_LENGTH);
  }

  static long bodyLength(long packet) {
    return Integer.toUnsignedLong(getInt(packet + BODY_LENGTH));
  }

  /** Its bytes as they came, to be sent back the same. */
  static int opaque(long packet) {
    return Mem.getInt(packet + OPAQUE);
  }

  static long token(long packet) {
    return getLong(packet + TOKEN);
  }

  static int getInt(long address) {
    return Integer.reverseBytes(Mem.getInt(address));
  }

  static long getLong(long address) {
    return Long.reverseBytes(Mem.getLong(address));
  }

  /** Writes a response's header. The caller appends the parts whose lengths it gave. */
  static void respond(
      Buffer out, Request request, int status, int extras, int key, int value, long token) {
    long at = out.extend(HEADER_BYTES);
    Mem.putInt(at, Integer.reverseBytes(RESPONSE_MAGIC << 24 | request.opcode() << 16 | key));
    Mem.putInt(at + EXTRAS_LENGTH, Integer.reverseBytes(extras << 24 | status));
    Mem.putInt(at + BODY_LENGTH, Integer.reverseBytes(extras + key + value));
    Mem.putInt(at + OPAQUE, request.opaque());
    Mem.putLong(at + TOKEN, Long.reverseBytes(token));
  }
}
