package io.holdfast.node.server;

import io.netty.channel.Channel;
import java.util.concurrent.TimeUnit;

/** One client's part of the buffer budgets: when it must wait, and when it is too slow to keep. */
final class Backpressure {
  /** A client that takes none of its replies for this long is dropped. */
  private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** The same, while the output budget is crowded and so large reads are waiting on it. */
  private static final long CROWDED_STALL_NANOS = TimeUnit.SECONDS.toNanos(3);

  private final Worker worker;
  private final Channel channel;
  private final Input input;
  private final Output output;
  private final Budget.Share inputShare;
  private final Budget.Share outputShare;
  private final Budget.Share largeReplyShare;
  private long lastSent;
  private long lastProgress = System.nanoTime();

  Backpressure(Worker worker, Channel channel, Input input, Output output) {
    this.worker = worker;
    this.channel = channel;
    this.input = input;
    this.output = output;
    this.inputShare = worker.inputBudget().new Share();
    this.outputShare = worker.outputBudget().new Share();
    this.largeReplyShare = worker.largeReplyBudget().new Share();
  }

  /** Stops reading while requests that cannot run yet have used up the input budget. */
  void throttle(boolean waiting) {
    boolean read = inputShare.allows(waiting ? input.size() : 0);
    if (read != channel.config().isAutoRead()) {
      channel.config().setAutoRead(read);
    }
  }

  /**
   * Brings the budgets up to date. Of the clients that are not reading, only one that is still
   * sending needs more replies stored: it may not read before its whole pipeline has gone.
   */
  boolean hasRoomForOutput() {
    largeReplyShare.allows(output.largeReply());
    return outputShare.allows(output.retained())
        && (channel.isWritable() || input.size() > Budget.ALWAYS_ALLOWED || !worker.isPilingUp());
  }

  /** Brings the budgets up to date, and says whether a client that cannot be paused must go. */
  boolean isFarBehind() {
    boolean spent = !hasRoomForOutput() && worker.outputBudget().isSpent();
    return output.unsent() > (spent ? Mailbox.MOST_BYTES / 32 : Mailbox.MOST_BYTES);
  }

  /** Whether the client has stopped taking its replies. Call it every tick. */
  boolean hasStalled(long now) {
    long sent = output.sent();
    if (sent != lastSent || output.unsent() == 0) {
      lastSent = sent;
      lastProgress = now;
    }
    return now - lastProgress > (worker.isCrowded() ? CROWDED_STALL_NANOS : STALL_NANOS);
  }

  void close() {
    inputShare.allows(0);
    outputShare.allows(0);
    largeReplyShare.allows(0);
  }
}
