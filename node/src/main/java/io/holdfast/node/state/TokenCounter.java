package io.holdfast.node.state;

import io.holdfast.node.text.RespWriter;
import java.security.SecureRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The source of CAS tokens: a logical clock (Lamport, 1978) that goes wherever keys go.
 *
 * <p>A token is in the log before a client sees it, and a node that replays one counts on from
 * there. A snapshot, and so a restart or a slot move, brings the count itself, since the items that
 * had the latest tokens may be gone. A key's tokens therefore only rise, with no help from a clock.
 *
 * <p>A forced failover, or a crash of the only copy, loses the end of that history. So a node never
 * simply continues another's count: it leaps by a random distance, longer than any likely loss.
 */
public final class TokenCounter implements ReplicatedState {
  /** The snapshot's command that gives the count. */
  public static final String COMMAND = "hf.tokens";

  public static final long MASK = (1L << 60) - 1;

  /** A history starts in the lowest quarter, which leaves room for eight million leaps. */
  private static final long LATEST_START = 1L << 58;

  private static final long SHORTEST_LEAP = 1L << 36;

  private final SecureRandom random = new SecureRandom();
  private final AtomicLong last = new AtomicLong();
  private volatile boolean isOwn;

  /** Returns a token that is not 0. */
  public long next() {
    if (!isOwn) {
      last.addAndGet(
          SHORTEST_LEAP + random.nextLong(last.get() == 0 ? LATEST_START : SHORTEST_LEAP));
      isOwn = true;
    }
    long token = last.incrementAndGet() & MASK;
    return token != 0 ? token : next();
  }

  /** Notes a token from another node, with or without marks. The caller holds every partition. */
  public void witness(long token) {
    if ((token & MASK) > last.get()) {
      last.set(token & MASK);
      isOwn = false;
    }
  }

  @Override
  public void writeTo(RespWriter out) {
    if (last.get() != 0) {
      out.array(2);
      out.bulk(COMMAND);
      out.bulkLong(last.get());
    }
  }

  /** Keeps the count: clients may still have the tokens of the history that is being dropped. */
  @Override
  public void clear() {}
}
