package io.holdfast.chaos.load;

import io.holdfast.client.HoldfastClient;
import io.holdfast.client.HoldfastException;
import io.holdfast.client.ServerException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * Keeps the first shard evicting under {@code volatile-lru}, beside keys that have no expiry and so
 * must stay. A cached value is right or missing, and no write is refused for want of memory.
 */
public final class FullCache implements Audited {
  public static final String FIRST_KEPT = "kept:0";

  private static final int LONGEST_VALUE = 40_000;
  private static final int CACHED_PER_KEPT = 20;
  private static final int BATCH = 200;

  /** About a fifth of a shard of 128 MB. */
  private static final int DELETED_FOR_ROOM = 1200;

  private static final Duration PAUSE = Duration.ofMillis(20);
  private static final Duration LIFETIME = Duration.ofDays(7);

  private final HoldfastClient<String> client;
  private final Clients writer = new Clients();
  private final Queue<String> kept = new ConcurrentLinkedQueue<>();
  private final List<String> faults = new CopyOnWriteArrayList<>();
  private int written;
  private boolean paused;

  /** Returns once the shard has been given more than it can hold. */
  public FullCache(HoldfastClient<String> client, long maxMemory) {
    this.client = client;
    write();
    fill((int) (maxMemory * 5 / 4 / (LONGEST_VALUE / 2)));
    writer.repeat(PAUSE, this::work);
  }

  /** Deletes some values and writes no more, since slots cannot move into a shard that is full. */
  public synchronized void makeRoom() {
    paused = true;
    for (int number = written - 1, deleted = 0; number >= 0 && deleted < DELETED_FOR_ROOM; ) {
      int first = Math.max(0, number - BATCH + 1);
      deleted +=
          (int)
              client.del(
                  IntStream.rangeClosed(first, number)
                      .mapToObj(FullCache::key)
                      .toArray(String[]::new));
      number = first - 1;
    }
  }

  /** Fills the room again. */
  public synchronized void resume() {
    fill(paused ? DELETED_FOR_ROOM : 0);
    paused = false;
  }

  private void fill(int values) {
    for (int end = written + values; written < end; ) {
      List<CompletableFuture<?>> batch = new ArrayList<>();
      for (; batch.size() < BATCH; written++) {
        batch.add(client.async().set(key(written), value(written), LIFETIME));
      }
      batch.forEach(CompletableFuture::join);
      keep(written);
    }
  }

  private synchronized void work() {
    try {
      if (!paused) {
        write();
        check(written - 1 - ThreadLocalRandom.current().nextInt(Math.min(written, 10_000)));
      }
    } catch (ServerException e) {
      if (e.code().equals("OOM")) {
        faults.add("a write was refused although there were keys to evict");
      }
    } catch (HoldfastException _) {
      // Nothing was promised.
    }
  }

  private void write() {
    int number = written++;
    client.set(key(number), value(number), LIFETIME);
    if (number % CACHED_PER_KEPT == 0) {
      keep(number);
    }
  }

  private void keep(int number) {
    String key = "kept:" + number;
    client.set(key, key);
    kept.add(key);
  }

  /** Returns whether the value is there. */
  private boolean check(int number) {
    String found = client.get(key(number));
    if (found != null && !found.equals(value(number))) {
      faults.add(key(number) + " holds the wrong value");
    }
    return found != null;
  }

  @Override
  public Finding finish() {
    writer.close();
    int missing = 0;
    for (int number = 0; number < written; number += BATCH) {
      missing += check(number) ? 0 : BATCH;
    }
    if (missing == 0) {
      faults.add("nothing was evicted, so the run proves nothing");
    }
    kept.stream()
        .filter(key -> !key.equals(client.get(key)))
        .forEach(key -> faults.add(key + " has no expiry, and is gone"));
    return new Finding(
        "%d values cached, about %d of them gone, beside %d that must stay"
            .formatted(written, missing, kept.size()),
        List.copyOf(faults));
  }

  @Override
  public void close() {
    writer.stop();
  }

  private static String key(int number) {
    return Workload.STAYING + "cached:" + number;
  }

  private static int length(int number) {
    return 1 + (int) (number * 7919L % LONGEST_VALUE);
  }

  private static String value(int number) {
    return "%08d".formatted(number).repeat(Math.ceilDiv(length(number), 8));
  }
}
