package io.holdfast.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Maps keys to slots as Redis Cluster does: CRC-16/XMODEM of the key, or of its {@code {tag}}. */
public final class Slots {
  /** How many slots there are. */
  public static final int COUNT = 16384;

  private static final int POLYNOMIAL = 0x1021;
  private static final char[] TABLE = table();

  private Slots() {}

  /** Returns the slot of a key given as text. */
  public static int of(String key) {
    return of(key.getBytes(UTF_8));
  }

  /** Returns the slot of a key. */
  public static int of(byte[] key) {
    return of(key, 0, key.length);
  }

  /** Returns the slot of the key at {@code offset}. */
  public static int of(byte[] bytes, int offset, int length) {
    int end = offset + length;
    int open = indexOf(bytes, offset, end, '{');
    int close = indexOf(bytes, open + 1, end, '}');
    boolean tagged = close < end && close > open + 1;
    int to = tagged ? close : end;
    int crc = 0;
    for (int i = tagged ? open + 1 : offset; i < to; i++) {
      crc = crc(crc, bytes[i]);
    }
    return crc & (COUNT - 1);
  }

  /** Adds one byte to a running checksum, for callers whose keys are not in an array. */
  public static int crc(int crc, byte next) {
    return ((crc << 8) ^ TABLE[((crc >>> 8) ^ next) & 0xff]) & 0xffff;
  }

  private static int indexOf(byte[] bytes, int from, int end, char wanted) {
    for (int i = from; i < end; i++) {
      if (bytes[i] == wanted) {
        return i;
      }
    }
    return end;
  }

  private static char[] table() {
    char[] table = new char[256];
    for (int i = 0; i < table.length; i++) {
      int crc = i << 8;
      for (int bit = 0; bit < 8; bit++) {
        crc = (crc & 0x8000) == 0 ? crc << 1 : (crc << 1) ^ POLYNOMIAL;
      }
      table[i] = (char) crc;
    }
    return table;
  }
}
