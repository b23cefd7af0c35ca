package io.holdfast.client;

import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Lets a crowd of blocking callers wait by giving each other the processor, instead of sleeping.
 *
 * <p>Putting a thread to sleep and waking it costs many times the rest of a call. When callers
 * outnumber processors, a reply often arrives while the others take their turns, and a yield is far
 * cheaper. But it is wasted if the node is far away, and harmful if the turn goes to a thread that
 * keeps it. So yielding earns credit when it brings a prompt reply and loses more when it does not,
 * and with none left it stops for a while.
 *
 * <p>The fields are shared without locks. A lost update only shifts the moment of that decision.
 */
@SuppressWarnings("ThreadPriorityCheck") // Only speed depends on what the scheduler does.
final class Yielding {
  /** The fewest calls in progress on a node that make a crowd. */
  static final int CROWD = 8;

  private static final int MAX_YIELDS = 8;
  private static final int PENALTY = 4;
  private static final int FIRST_CREDIT = 128;
  private static final int MAX_CREDIT = 2048;
  private static final long PROMPT_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
  private static final long REST_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private int credit = FIRST_CREDIT;
  private volatile long resumeAt = System.nanoTime();
  private volatile long paidAt = resumeAt - PROMPT_NANOS;

  /** Lets a crowd that is yielding add to the batch that the I/O thread is about to send. */
  void beforeBatch() {
    if (System.nanoTime() - paidAt < PROMPT_NANOS) {
      Thread.yield();
    }
  }

  /**
   * Yields a few times, or until a call begun at {@code start} is done, if that has been paying.
   */
  void briefly(Future<?> call, long start) {
    if (start - resumeAt < 0) {
      return;
    }
    long now = start;
    for (int i = 0; i < MAX_YIELDS && !call.isDone() && now - start < PROMPT_NANOS; i++) {
      Thread.yield();
      now = System.nanoTime();
    }
    if (call.isDone() && now - start < PROMPT_NANOS) {
      paidAt = now;
      credit = Math.min(MAX_CREDIT, credit + 1);
      return;
    }
    credit -= PENALTY;
    if (credit <= 0) {
      credit = FIRST_CREDIT;
      resumeAt = now + REST_NANOS;
    }
  }
}
