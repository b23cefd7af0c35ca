package io.holdfast.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** A Lua script. Make it once: the client sends its source only to servers that may lack it. */
public final class Script {
  private final String source;
  private final String sha1;
  private final boolean readOnly;

  private Script(String source, boolean readOnly) {
    this.source = source;
    this.readOnly = readOnly;
    try {
      byte[] digest = MessageDigest.getInstance("SHA-1").digest(source.getBytes(UTF_8));
      this.sha1 = HexFormat.of().formatHex(digest);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-1", e);
    }
  }

  /** Returns a script that may write. */
  public static Script of(String source) {
    return new Script(source, false);
  }

  /** Returns a script that only reads, and so may be repeated or sent to a replica. */
  public static Script readOnly(String source) {
    return new Script(source, true);
  }

  String source() {
    return source;
  }

  String sha1() {
    return sha1;
  }

  boolean isReadOnly() {
    return readOnly;
  }
}
