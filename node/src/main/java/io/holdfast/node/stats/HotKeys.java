package io.holdfast.node.stats;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Which keys get the most requests and move the most bytes, from the samples of every thread's
 * {@link ThreadStats}. Any thread may use it.
 *
 * <p>It takes samples only while somebody wants them. For {@code holdfast top}, that is until
 * nobody has asked for a while. For {@code OBJECT FREQ}, it is while the eviction policy is LFU.
 */
public final class HotKeys {
  /** Sampling stops this long after the last {@link #watch}. */
  public static final long WATCH_NANOS = TimeUnit.SECONDS.toNanos(15);

  private static final int CAPACITY = 2048;
  private static final int LISTED = 100;

  /** Of a command with more keys than this, a few stand for all. */
  private static final int KEYS_PER_SAMPLE = 8;

  /** A key that turned up in fewer samples than this may only have been lucky. */
  private static final int FEWEST_SAMPLES = 3;

  private static final long HALF_LIFE = TimeUnit.MINUTES.toNanos(1);

  /** An estimate of one key's requests, or of its bytes. */
  public record Use(KeyName key, long amount) {}

  /** The hottest keys of one stretch of time, hottest first. */
  public record Window(List<Use> byRequests, List<Use> byBytes) {}

  private final BooleanSupplier keepsFrequencies;
  private volatile boolean watched;
  private long watchedUntil;
  private HeavyHitters<KeyName> requests = new HeavyHitters<>(CAPACITY);
  private HeavyHitters<KeyName> bytes = new HeavyHitters<>(CAPACITY);
  private @Nullable HeavyHitters<KeyName> frequencies;
  private long decayedAt;

  HotKeys(BooleanSupplier keepsFrequencies) {
    this.keepsFrequencies = keepsFrequencies;
  }

  /** Starts sampling for {@link #takeWindow}, or keeps it going. */
  public synchronized void watch(long nanos) {
    watchedUntil = nanos + WATCH_NANOS;
    watched = true;
  }

  public boolean isWatched() {
    return watched;
  }

  /** What has been sampled since the last call, or since sampling began. */
  public synchronized Window takeWindow() {
    Window window = new Window(hottest(requests), hottest(bytes));
    forgetWindow();
    return window;
  }

  /** About how many requests have named the key, halved each minute. 0 unless it is a hot one. */
  public synchronized long recentRequests(KeyName key) {
    return frequencies == null ? 0 : frequencies.weightOf(key, FEWEST_SAMPLES);
  }

  boolean wantsSamples() {
    return watched || keepsFrequencies.getAsBoolean();
  }

  /** A command's bytes are shared equally among its keys. */
  void sample(int db, Command command, Args args, long replyBytes, long standsFor) {
    if (command.is(Flag.RUNS_SCRIPT) || command.is(Flag.PUBSUB)) {
      return; // A script's own commands are sampled, and a channel is no key.
    }
    Keys keys = command.keys();
    int count = 0;
    for (int i = keys.next(args, 0); i != 0; i = keys.next(args, i)) {
      count++;
    }
    if (count == 0) {
      return;
    }
    int step = Math.ceilDiv(count, KEYS_PER_SAMPLE);
    int skip = ThreadLocalRandom.current().nextInt(step);
    long share = (args.bytes() + replyBytes) / count;
    for (int i = keys.next(args, 0); i != 0; i = keys.next(args, i)) {
      if (skip-- == 0) {
        add(KeyName.of(db, args, i), share, standsFor * step);
        skip = step - 1;
      }
    }
  }

  synchronized void tick(long nanos) {
    if (watched && nanos - watchedUntil > 0) {
      watched = false;
      forgetWindow();
    }
    if (frequencies == null || !keepsFrequencies.getAsBoolean()) {
      frequencies = null;
      decayedAt = nanos;
    } else if (nanos - decayedAt > HALF_LIFE) {
      frequencies.decay();
      decayedAt = nanos;
    }
  }

  private synchronized void add(KeyName key, long share, long standsFor) {
    int evidence = standsFor == 1 ? FEWEST_SAMPLES : 1; // An exact count owes nothing to luck.
    if (watched) {
      requests.add(key, standsFor, evidence);
      bytes.add(key, share * standsFor, evidence);
    }
    if (keepsFrequencies.getAsBoolean()) {
      if (frequencies == null) {
        frequencies = new HeavyHitters<>(CAPACITY);
      }
      frequencies.add(key, standsFor, evidence);
    }
  }

  private static List<Use> hottest(HeavyHitters<KeyName> keys) {
    return keys.heaviestFirst(FEWEST_SAMPLES).stream()
        .limit(LISTED)
        .map(hit -> new Use(hit.item(), hit.weight()))
        .toList();
  }

  private void forgetWindow() {
    requests = new HeavyHitters<>(CAPACITY);
    bytes = new HeavyHitters<>(CAPACITY);
  }
}
