package io.holdfast.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Maps keys to slots as Redis Cluster does: CRC-16/XMODEM of the key, or of its {@code {tag}}. */
public final class Slots {
  /** How many slots there are. */
  public static final int COUNT = 16384;

  private static final int POLYNOMIAL = 0x1021;

  /** At {@code 256 * n + b}, the checksum of the byte {@code b} followed by {@code n} zeros. */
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
      crc = ((crc << 8) ^ TABLE[((crc >>> 8) ^ bytes[i]) & 0xff]) & 0xffff;
    }
    return crc & (COUNT - 1);
  }

  /** Adds eight bytes, the lowest first, to a running checksum: for keys that are in no array. */
  public static int crc(int crc, long word) {
    long bytes = word ^ Character.reverseBytes((char) crc);
    int sum = 0;
    for (int i = 0; i < Long.BYTES; i++) {
      sum ^= TABLE[256 * (Long.BYTES - 1 - i) + ((int) (bytes >>> (8 * i)) & 0xff)];
    }
    return sum;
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
    char[] table = new char[256 * Long.BYTES];
    for (int i = 0; i < table.length; i++) {
      int crc = (i % 256) << 8;
      for (int bit = 0; bit < 8 * (1 + i / 256); bit++) {
        crc = (crc & 0x8000) == 0 ? crc << 1 : (crc << 1) ^ POLYNOMIAL;
      }
      table[i] = (char) crc;
    }
    return table;
  }
}
