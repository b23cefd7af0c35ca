package io.holdfast.node.server;

import io.holdfast.node.command.Reply;
import io.netty.channel.Channel;

/**
 * One client's part of the {@link ClientBudgets}: when it must wait, and when it is too slow to
 * keep. The methods that return a boolean change nothing.
 *
 * <p>A client that does not take its replies is paused, and then is not read from. That would
 * deadlock one that writes a whole pipeline before it reads. So a client that is stopped on both
 * sides becomes a <em>long pipeline</em>, with a far larger budget. Either its requests or their
 * replies must be kept. It runs requests while they outweigh its replies, which costs at most twice
 * the better choice.
 *
 * <p>Nothing shows that a client is stuck until it has been given a reply. So when large replies
 * have spent their budget, those that have only just asked draw on a reserve. Each may take a
 * quarter of what is left of it, which keeps room for any reply smaller than the stuck ones. By the
 * time the stuck are dropped, those that came with them have lost their claim on the reserve.
 *
 * <p>Time is counted in ticks, so that a pause of the node's own is not held against a client.
 */
final class Backpressure {
  /** What a client may hold of requests, and of replies, whatever the others hold. */
  static final long ALWAYS_ALLOWED = 64 << 10;

  /** A client that neither takes replies nor adds to its pipeline for 30 s is dropped. */
  private static final int STALL_TICKS = 300;

  /** The same, while others wait for the room that it holds. */
  private static final int CROWDED_STALL_TICKS = 30;

  /** A client that has read nothing for this long is taken not to read before it has written. */
  private static final int DEAF_TICKS = 10;

  /** One large reply counts as no more than this, so that it never spends a budget by itself. */
  private static final long MOST_COUNTED = 16 << 20;

  /** A long pipeline is over when its client reads, and has no more than this left. */
  private static final long SHORT_PIPELINE = 1 << 20;

  /** More input than this is taken to be more than one read. */
  private static final long LONE_REQUEST = 1 << 10;

  private final ClientBudgets budgets;
  private final Channel channel;
  private final Input input;
  private final Output output;
  private final Budget.Share requestShare;
  private final Budget.Share replyShare;
  private final Budget.Share largeReplyShare;
  private final Budget.Share reserveShare;
  private final Budget.Share overdraftShare;
  private final Budget.Share pipelineShare;

  /** Whether the input holds requests that cannot run yet. */
  private boolean waiting;

  private int waitingTicks;

  /** The output's total when no request was last waiting. */
  private long totalWhenIdle;

  private boolean isLongPipeline;
  private boolean onReserve;
  private boolean refused;

  /** The longest reply that the last turn had room for. */
  private long admitted = Reply.LONGEST;

  private long lastSent;

  /** What has arrived since the client last showed progress. */
  private long received;

  /** For how long its socket has been full and has taken nothing. */
  private int deafTicks;

  private int stalledTicks;

  Backpressure(ClientBudgets budgets, Channel channel, Input input, Output output) {
    this.budgets = budgets;
    this.channel = channel;
    this.input = input;
    this.output = output;
    this.requestShare = budgets.requests.new Share();
    this.replyShare = budgets.replies.new Share();
    this.largeReplyShare = budgets.largeReplies.new Share();
    this.reserveShare = budgets.reserve.new Share();
    this.overdraftShare = budgets.overdraft.new Share();
    this.pipelineShare = budgets.longPipelines.new Share();
  }

  /** Brings the budgets up to date with what the client holds. */
  void update() {
    long requests = waitingBytes();
    long replies = output.retained();
    long overdrawn = output.largeReply() > admitted ? output.largeReply() : 0;
    long large = Math.min(output.largeReply() - overdrawn, MOST_COUNTED);
    long free = channel.isWritable() ? ALWAYS_ALLOWED : 0;
    pipelineShare.set(isLongPipeline ? requests + replies : 0);
    requestShare.set(isLongPipeline ? 0 : Math.max(0, requests - ALWAYS_ALLOWED));
    replyShare.set(isLongPipeline ? 0 : Math.clamp(replies - free, 0, budgets.replies.limit()));
    largeReplyShare.set(onReserve ? 0 : large);
    reserveShare.set(onReserve ? large : 0);
    overdraftShare.set(overdrawn);
  }

  /** Updates the budgets, and stops reading if requests that cannot run yet have no more room. */
  void throttle(boolean requestsWait) {
    waiting = requestsWait;
    if (!requestsWait) {
      waitingTicks = 0;
      totalWhenIdle = output.total();
    }
    update();
    boolean read =
        waitingBytes() <= ALWAYS_ALLOWED
            || (isLongPipeline ? pipelineMayGrow() : !budgets.requests.isSpent());
    read &= !input.awaitsRoom();
    if (read != channel.config().isAutoRead()) {
      channel.config().setAutoRead(read);
    }
  }

  /** Whether more of the client's requests may run. */
  boolean hasRoomForReplies() {
    if (output.largeReply() != 0 && (onReserve || budgets.largeReplies.isSpent())) {
      return false;
    }
    if (channel.isWritable()) {
      return output.retained() <= ALWAYS_ALLOWED || !(isLongPipeline || budgets.replies.isSpent());
    }
    boolean requestsOutweigh = input.size() > Math.max(ALWAYS_ALLOWED, output.unsent());
    return isLongPipeline
        ? requestsOutweigh && pipelineMayGrow()
        : !budgets.replies.isSpent() && (requestsOutweigh || !budgets.isPilingUp());
  }

  /** How many bytes of pushed messages may be copied to the output next. */
  long roomForMessages() {
    if (!channel.isWritable() || !hasRoomForReplies()) {
      return 0;
    }
    return budgets.isPilingUp() ? ALWAYS_ALLOWED / 4 : ALWAYS_ALLOWED;
  }

  /**
   * Chooses the budget for a large reply in this turn, and returns the most that a read may make.
   */
  long admitReply() {
    boolean crowded = budgets.largeReplies.isSpent();
    onReserve = crowded && waitingTicks < CROWDED_STALL_TICKS;
    admitted = crowded ? Math.max(Reply.ALWAYS_ADMITTED, roomInReserve() / 4) : Reply.LONGEST;
    return admitted;
  }

  /** Half is kept for clients that are not in the middle of a pipeline. */
  private long roomInReserve() {
    boolean pipelining = output.total() != totalWhenIdle || input.size() > LONE_REQUEST;
    return onReserve ? budgets.reserve.limit() / (pipelining ? 2 : 1) - budgets.reserve.total() : 0;
  }

  void noteReceived(int bytes) {
    received += bytes;
  }

  /** Notes what the client has done since the last tick. */
  void tick() {
    long sent = output.sent();
    boolean reads = sent > lastSent;
    lastSent = sent;
    deafTicks = reads || channel.isWritable() ? 0 : deafTicks + 1;
    waitingTicks += waiting ? 1 : 0;
    if (reads || output.unsent() == 0 || received > ALWAYS_ALLOWED) {
      stalledTicks = 0;
      received = 0;
    } else {
      stalledTicks++;
    }
    isLongPipeline =
        deafTicks > 0
            ? isLongPipeline || !channel.config().isAutoRead()
            : isLongPipeline && input.size() + output.unsent() > SHORT_PIPELINE;
    throttle(waiting);
  }

  /** Whether the client's pipeline can neither grow nor end, and it is one of those to blame. */
  boolean isPipelineTooLong() {
    return deafTicks >= DEAF_TICKS
        && !channel.config().isAutoRead()
        && budgets.longPipelines.isSpent()
        && pipelineShare.isAmongLargest();
  }

  /** The rest of the pipeline is being discarded. The client has a short while to start reading. */
  void refusePipeline() {
    refused = true;
    stalledTicks = 0;
  }

  /** Whether its socket has left it holding a reply for which not even the overdraft has room. */
  boolean isOverdrawn() {
    return overdraftShare.isSurplus() && !channel.isWritable();
  }

  /** Whether the client has stopped taking its replies. */
  boolean hasStalled() {
    return stalledTicks >= STALL_TICKS
        || (Math.min(stalledTicks, deafTicks) >= CROWDED_STALL_TICKS && isInTheWay());
  }

  void close() {
    requestShare.set(0);
    replyShare.set(0);
    largeReplyShare.set(0);
    reserveShare.set(0);
    overdraftShare.set(0);
    pipelineShare.set(0);
  }

  private boolean isInTheWay() {
    return refused
        || (output.largeReply() != 0 && budgets.largeReplies.isSpent())
        || (isLongPipeline ? budgets.longPipelines.isSpent() : budgets.isOverrun());
  }

  private boolean pipelineMayGrow() {
    return deafTicks > 0 && !budgets.longPipelines.isSpent();
  }

  private long waitingBytes() {
    return waiting ? input.size() : 0;
  }
}
