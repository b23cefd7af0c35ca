package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One command on its way, and the future of its result.
 *
 * <p>Anyone may complete the future at any time, but a call that was sent keeps its place in its
 * connection's queue until its reply comes. That is why no timeout, interrupt or cancellation can
 * shift replies to other callers. The plain fields belong to the one thread that carries the call:
 * the caller until it hands the call to the {@link Router}, then the I/O thread.
 */
final class Call<T extends @Nullable Object> extends CompletableFuture<T> {
  /** Half the time for which a node remembers a write's reply. */
  private static final long RESEND_WINDOW_NANOS = TimeUnit.SECONDS.toNanos(30);

  long createdAt;
  long deadline;
  private final Function<Resp, T> reader;
  Command command;

  /** Whether the connection itself answers it: a handshake, heartbeat or discovery command. */
  boolean housekeeping;

  /** Tells the thread that started it from others, and whether that thread waits for it. */
  int thread;

  boolean awaited;

  /** Whether it is a write, or a read that {@link ReadOrder} has found to precede one. */
  boolean runsOnce;

  boolean surveyed;
  boolean holdsWrites;
  boolean prefersReplica;
  boolean asking;
  boolean timed;
  int redirects;
  int pauses;
  int repliesDue;
  @Nullable Pin pin;
  @Nullable Call<?> next;

  /** Where it counts as pending, and for how much. Other threads read it only for a message. */
  @Nullable Endpoint charged;

  int weight = 1;

  /** Its {@link Writers} token, if it has one, and whether the last send carried it. */
  @Nullable Writers issuer;

  int writer;
  long sequence;
  boolean sentWithToken;

  // The carrier raises `exposures` and then reads `abandoned`; one who gives up does the reverse.
  // So either the write is not sent, or the one who gave up knows that it may have been.
  private volatile int exposures;
  private volatile boolean abandoned;

  Call(Command command, Function<Resp, T> reader, long createdAt, long timeoutNanos) {
    this.command = command;
    this.runsOnce = command.isWrite();
    this.reader = reader;
    this.createdAt = createdAt;
    this.deadline = createdAt + timeoutNanos + command.waitNanos();
  }

  /** Gives a call that has been waiting in a batch its full time. */
  void restartClock(long now) {
    deadline += now - createdAt;
    createdAt = now;
  }

  /** Notes that the command is about to be sent. Returns false if it must not be. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the carrier writes it.
  boolean expose() {
    if (runsOnce) {
      exposures++;
    }
    return !abandoned && !isDone();
  }

  /** Notes that the server refused the last send without running it. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the carrier writes it.
  void refused() {
    if (runsOnce) {
      exposures--;
    }
  }

  /** Returns whether the send in progress follows one that may have been applied. */
  boolean isResend() {
    return exposures > 1;
  }

  /** Returns whether sending it now, to a server that may or may not deduplicate, is safe. */
  boolean maySend(boolean deduplicates) {
    return exposures == 0
        || (deduplicates && sentWithToken && System.nanoTime() - createdAt < RESEND_WINDOW_NANOS);
  }

  void answer(Resp reply) {
    if (reply instanceof Resp.Err error) {
      completeExceptionally(
          sentWithToken && error.code().equals("UNKNOWN")
              ? withoutResult(command.name() + ": " + error.message())
              : new ServerException(error));
      return;
    }
    try {
      complete(reader.apply(reply));
    } catch (RuntimeException | Error e) {
      completeExceptionally(e);
    }
  }

  private HoldfastException withoutResult(String message) {
    return command.isWrite()
        ? new OutcomeUnknownException(message, null)
        : new UnavailableException(message, null);
  }

  /** Fails the call, with the exception that says whether it may have taken effect. */
  void abandon(String reason) {
    abandoned = true;
    if (isDone()) {
      return;
    }
    Endpoint endpoint = charged;
    Throwable cause = endpoint == null ? null : endpoint.lastFailure();
    String message =
        command.name()
            + (endpoint == null ? "" : " to " + endpoint)
            + ": "
            + reason
            + (cause == null ? "" : " (" + cause.getMessage() + ")");
    completeExceptionally(
        command.isWrite() && exposures > 0
            ? new OutcomeUnknownException(message + "; it may have been applied", cause)
            : new UnavailableException(message, cause));
  }

  void expire() {
    abandon("no reply in " + TimeUnit.NANOSECONDS.toMillis(deadline - createdAt) + " ms");
  }

  /** Waits until the call ends, which it does by its deadline, and returns or throws its result. */
  T await() {
    while (true) {
      try {
        return isDone() ? get() : get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      } catch (TimeoutException e) {
        expire();
      } catch (InterruptedException e) {
        abandon("interrupted");
        Thread.currentThread().interrupt();
      } catch (ExecutionException e) {
        throw rethrown(e);
      }
    }
  }

  /** The failure was made on the I/O thread, whose stack would tell the caller nothing. */
  static RuntimeException rethrown(ExecutionException e) {
    if (e.getCause() instanceof HoldfastException failure) {
      failure.fillInStackTrace();
    }
    return e.getCause() instanceof RuntimeException failure
        ? failure
        : new IllegalStateException(e.getCause());
  }
}
