package io.holdfast.client;

import java.time.Duration;
import java.time.Instant;

/** What a command does to the expiry of a key or field. */
public final class Expiry {
  /** It never expires. */
  public static final Expiry NEVER = new Expiry("PERSIST", 0);

  /** It keeps the expiry that it has. */
  public static final Expiry KEEP = new Expiry("KEEPTTL", 0);

  private final String word;
  private final long millis;

  private Expiry(String word, long millis) {
    this.word = word;
    this.millis = millis;
  }

  /** It expires after a time to live, which must be over 0. */
  public static Expiry in(Duration ttl) {
    return new Expiry("PX", Command.toMillis(checked(ttl)));
  }

  static Duration checked(Duration ttl) {
    if (ttl.isNegative() || ttl.isZero()) {
      throw new IllegalArgumentException("the time to live must be over 0 s");
    }
    return ttl;
  }

  /** It expires at a moment, by the server's clock. */
  public static Expiry at(Instant when) {
    // To RESTORE, 0 would mean "never".
    return new Expiry("PXAT", Math.max(1, when.toEpochMilli()));
  }

  /** A command that replaces the value drops the expiry unless told otherwise. */
  void addToWrite(Command command) {
    addUnless(NEVER, command);
  }

  /** A command that reads the value keeps the expiry unless told otherwise. */
  void addToRead(Command command) {
    addUnless(KEEP, command);
  }

  private void addUnless(Expiry implied, Command command) {
    command.argIf(!equals(implied), word);
    if (millis > 0) {
      command.arg(millis);
    }
  }

  /** RESTORE takes the time before the dump, and its kind after. */
  void addAround(byte[] dump, Command command) {
    if (equals(KEEP)) {
      throw new IllegalArgumentException("RESTORE cannot keep an expiry");
    }
    command.arg(millis).arg(dump).argIf(word.equals("PXAT"), "ABSTTL");
  }
}
