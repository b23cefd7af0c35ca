package io.holdfast.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.holdfast.client.HoldfastClient;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A random mark, kept in one key, that a cache's entries must bear to count. Deleting that key
 * clears the cache in one step, whatever its size, and voids the loads in progress with it. The key
 * is read through the near cache, so checking it takes no round trip.
 */
final class Generation {
  static final int BYTES = 16;

  private static final long TOUCH_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final SecureRandom RANDOM = new SecureRandom();

  private final HoldfastClient<byte[]> client;
  private final String key;
  private volatile long touchedAt = System.nanoTime();

  Generation(HoldfastClient<byte[]> client, String key) {
    this.client = client;
    this.key = key;
  }

  /** Returns the mark, or null if nothing has been stored since the cache was cleared. */
  byte @Nullable [] current() {
    keepWarm();
    return client.get(key);
  }

  CompletableFuture<byte @Nullable []> currentAsync() {
    keepWarm();
    return client.async().get(key);
  }

  /** Returns the mark for a new entry. Take it before reading the entry's value from its source. */
  byte[] forNewEntry() {
    byte[] mark = current();
    if (mark != null) {
      return mark;
    }
    byte[] fresh = fresh();
    client.setnx(key, fresh);
    return orElse(current(), fresh);
  }

  CompletableFuture<byte[]> forNewEntryAsync() {
    return currentAsync()
        .thenCompose(
            mark -> {
              if (mark != null) {
                return completedFuture(mark);
              }
              byte[] fresh = fresh();
              return client
                  .async()
                  .setnx(key, fresh)
                  .thenCompose(won -> currentAsync())
                  .thenApply(winner -> orElse(winner, fresh));
            });
  }

  /** Voids every entry, and returns whether there may have been any. */
  boolean end() {
    return client.del(key) > 0;
  }

  /** If the cache has been cleared yet again, the entry gets a mark that will never count. */
  private static byte[] orElse(byte @Nullable [] mark, byte[] fresh) {
    return mark != null ? mark : fresh;
  }

  private static byte[] fresh() {
    return HexFormat.of().toHexDigits(RANDOM.nextLong()).getBytes(StandardCharsets.US_ASCII);
  }

  /** A master does not see near hits. A full one would take the key for unused, and evict it. */
  @SuppressWarnings("FutureReturnValueIgnored") // The next touch makes up for one that fails.
  private void keepWarm() {
    long now = System.nanoTime();
    if (now - touchedAt > TOUCH_NANOS) {
      touchedAt = now;
      client.async().touch(key);
    }
  }
}
