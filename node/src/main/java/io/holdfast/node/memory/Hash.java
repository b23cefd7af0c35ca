package io.holdfast.node.memory;

import java.security.SecureRandom;

/**
 * A fast 64-bit hash of native bytes, by multiply-and-fold in the manner of wyhash. Both operands
 * of every multiplication carry a secret, so a client cannot choose keys that collide.
 */
public final class Hash {
  private static final SecureRandom SECRETS = new SecureRandom();
  private static final long FIRST = SECRETS.nextLong();
  private static final long SECOND = SECRETS.nextLong();
  private static final long SPREAD = 0x9e3779b97f4a7c15L;

  private Hash() {}

  /** Differs from process to process: for tables in memory, never for what is stored or sent. */
  public static long of(long address, int length) {
    return of(address, length, FIRST, SECOND);
  }

  /** The same in every process that passes the same two secrets. */
  public static long of(long address, int length, long first, long second) {
    long state = second;
    long a;
    long b;
    if (length >= 8) {
      for (int i = 0; length - i > 16; i += 16) {
        state = fold(Mem.getLong(address + i) ^ first, Mem.getLong(address + i + 8) ^ state);
      }
      a = Mem.getLong(address + Math.max(0, length - 16));
      b = Mem.getLong(address + length - 8);
    } else {
      a = Mem.getPartialLong(address, length);
      b = 0;
    }
    return fold(fold(a ^ first, b ^ state) ^ length, SPREAD);
  }

  private static long fold(long a, long b) {
    return a * b ^ Math.unsignedMultiplyHigh(a, b);
  }
}
