package io.holdfast.protocol.link;

import java.util.concurrent.ThreadLocalRandom;

/**
 * The pauses between attempts to reach a peer. The first is zero, because a refused redial is how a
 * crash is noticed; later ones double, with jitter, up to a quarter of a second.
 */
public final class Backoff {
  private static final long FIRST_MILLIS = 10;
  private static final long LONGEST_MILLIS = 250;

  private long ceiling;

  public long nextMillis() {
    long pause = ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling + 1);
    ceiling = Math.min(Math.max(FIRST_MILLIS, 2 * ceiling), LONGEST_MILLIS);
    return pause;
  }

  public void reset() {
    ceiling = 0;
  }
}
