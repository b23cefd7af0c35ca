package io.holdfast.node.lua;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;

/**
 * Makes Lua hash every byte of a string of under 64 KB.
 *
 * <p>{@code luaS_newlstr} reads one byte in every {@code (length >> 5) + 1}. Keys that share a long
 * prefix then share a few hashes, and both interning them and indexing a table by them take
 * quadratic time. Redis and Valkey changed that line of their copies. Ours is prebuilt, so the
 * operand of that one shift is changed in the image before it is loaded, and only in a build that
 * is known by its digest. The builds for macOS are signed, and stay as they are.
 */
final class StringHash {
  static final int STOCK_SHIFT = 5;
  static final int WIDE_SHIFT = 16;

  /** Where the byte that holds the shift lies in the file. */
  private static final Map<String, Integer> OPERANDS =
      Map.of(
          // x86-64: 48 c1 e9 [05], shr $5, %rcx
          "78d37b1865ec62b70a98f60fa2f4396840079da4098754388191cd207f9a9505", 0x11aba,
          // ARM64: 40 fc [45] d3, lsr x0, x2, #5
          "70b61f50d94a67a71f5b95ce72c5eb815c4d382535554c9b4442f5223b80ec8c", 0x10a12);

  private StringHash() {}

  /** Changes the image if it is a known one, and returns the shift that it then has. */
  static int widen(byte[] image) {
    Integer operand = OPERANDS.get(sha256(image));
    if (operand == null) {
      return STOCK_SHIFT;
    }
    image[operand] = (byte) (image[operand] - STOCK_SHIFT + WIDE_SHIFT);
    return WIDE_SHIFT;
  }

  private static String sha256(byte[] image) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(image));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }
}
