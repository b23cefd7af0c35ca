package io.holdfast.client;

import static java.util.Objects.requireNonNull;

import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The right to fill a missing key, renewed from when it is taken up until it ends. */
final class FillLease {
  private static final int RENEWALS_PER_TERM = 6;

  private final HoldfastClient<?> client;
  private final String key;
  private final String token;
  private final Duration term;
  private final Future<?> renewals;

  /** Counted from when the node was asked, so it never outlasts the node's own count. */
  private volatile long validUntil;

  private volatile boolean over;

  /**
   * What the node said to one who asked for a lease. With neither value nor token, it is "wait".
   */
  record Verdict(@Nullable Resp value, @Nullable String token, long askedAt) {}

  static CompletableFuture<Verdict> ask(HoldfastClient<?> client, String key, Duration term) {
    long askedAt = System.nanoTime();
    return client.submit(
        Command.write("HF.LEASE").key(key).millis(term),
        reply -> {
          List<Resp> words = reply.asList();
          return switch (words.get(0).asText()) {
            case "hit" -> new Verdict(words.get(1), null, askedAt);
            case "won" -> new Verdict(null, words.get(1).asText(), askedAt);
            default -> new Verdict(null, null, askedAt);
          };
        });
  }

  /** Takes up a lease that has been won. */
  FillLease(HoldfastClient<?> client, String key, Duration term, Verdict won) {
    this.client = client;
    this.key = key;
    this.term = term;
    this.token = requireNonNull(won.token());
    this.validUntil = won.askedAt() + term.toNanos();
    long period = term.toNanos() / RENEWALS_PER_TERM;
    this.renewals =
        client
            .engine()
            .threads
            .io()
            .scheduleWithFixedDelay(this::renew, period, period, TimeUnit.NANOSECONDS);
  }

  String token() {
    return token;
  }

  boolean isValid() {
    return !over && System.nanoTime() - validUntil < 0;
  }

  /** Stores the key's value, and completes with false if the lease had been lost. */
  CompletableFuture<Boolean> fill(byte[] value, Duration ttl) {
    end();
    return client.submit(
        Command.write("HF.FILL").key(key).arg(token).arg(value).millis(ttl), Replies::flag);
  }

  /** Lets another have the key, and completes with false if the lease had been lost. */
  CompletableFuture<Boolean> release() {
    end();
    return extendBy(Duration.ZERO);
  }

  private void end() {
    over = true;
    renewals.cancel(false);
  }

  /** A renewal that fails is made up for by the next, or else the lease runs out. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private void renew() {
    long askedAt = System.nanoTime();
    if (over) {
      return;
    }
    extendBy(term)
        .thenAccept(
            kept -> {
              if (kept) {
                validUntil = askedAt + term.toNanos();
              } else {
                end();
              }
            });
  }

  private CompletableFuture<Boolean> extendBy(Duration span) {
    return client.submit(Command.write("HF.RENEW").key(key).arg(token).millis(span), Replies::flag);
  }
}
