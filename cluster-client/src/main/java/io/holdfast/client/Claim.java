package io.holdfast.client;

import java.time.Duration;
import java.time.Instant;

/** Pending entries of a stream to take over. Each method returns a changed copy. */
public final class Claim {
  private final Words words;

  private Claim(Words words) {
    this.words = words;
  }

  /** Takes those of these entries that have gone unacknowledged for {@code idle}. */
  public static Claim of(Duration idle, String... ids) {
    return new Claim(Words.of(Command.toMillis(idle)).and((Object[]) ids));
  }

  /** Marks them as having been idle for this long, instead of as just delivered. */
  public Claim idleFor(Duration idle) {
    return new Claim(words.and("IDLE", Command.toMillis(idle)));
  }

  /** Marks them as last delivered at this moment. */
  public Claim deliveredAt(Instant when) {
    return new Claim(words.and("TIME", when.toEpochMilli()));
  }

  /** Sets their count of deliveries. */
  public Claim deliveries(long count) {
    return new Claim(words.and("RETRYCOUNT", count));
  }

  /** Also takes entries that are pending for nobody. */
  public Claim force() {
    return new Claim(words.and("FORCE"));
  }

  void addTo(Command command) {
    command.words(words.list());
  }
}
