package io.holdfast.node.lua;

import io.holdfast.node.memory.Mem;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** SHA-1 of native bytes, with no garbage. It names scripts; nothing rests on its strength. */
public final class Sha1 {
  public static final int BYTES = 20;

  private final MessageDigest algorithm;
  private final byte[] chunk = new byte[4096];

  public Sha1() {
    try {
      algorithm = MessageDigest.getInstance("SHA-1");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java platform has SHA-1", e);
    }
  }

  public void digest(long address, int length, byte[] into) {
    for (int done = 0; done < length; done += chunk.length) {
      int count = Math.min(chunk.length, length - done);
      Mem.copyOut(address + done, chunk, 0, count);
      algorithm.update(chunk, 0, count);
    }
    try {
      algorithm.digest(into, 0, BYTES);
    } catch (DigestException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
