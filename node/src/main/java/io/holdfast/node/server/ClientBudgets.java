package io.holdfast.node.server;

import io.holdfast.node.memory.ProcessMemory;

/** What the buffers of all of a node's clients may take. {@link Backpressure} enforces it. */
final class ClientBudgets {
  /** What a node needs above {@code maxmemory}, long pipelines apart. */
  private static final long NODE_OVERHEAD = 250 << 20;

  private static final long MOST_PILED_BYTES = 4 << 20;

  /** Requests that have arrived and cannot run yet. */
  final Budget requests = new Budget(32 << 20);

  /** Replies that are held or unread. */
  final Budget replies = new Budget(48 << 20);

  /** Among those, each client's longest reply if it is large. */
  final Budget largeReplies = new Budget(24 << 20);

  /** The same, for replies that were made while {@link #largeReplies} was spent. */
  final Budget reserve = new Budget(24 << 20);

  /** Large replies that had no room and could not wait, because their commands may have written. */
  final Budget overdraft;

  /** The requests and replies of clients that have outgrown the budgets above before reading. */
  final Budget longPipelines;

  final UnreadMessages messages = new UnreadMessages(48 << 20);

  ClientBudgets(long longPipelineBytes) {
    longPipelines = new Budget(longPipelineBytes);
    overdraft = new Budget(longPipelineBytes);
  }

  /** Long pipelines get half of the memory that the host or container has to spare, up to 1 GB. */
  static ClientBudgets beside(long maxMemory) {
    long spare = ProcessMemory.limit() - maxMemory - NODE_OVERHEAD;
    return new ClientBudgets(Math.clamp(spare / 2, 32 << 20, 1 << 30));
  }

  /** Whether many replies are unsent, apart from one large one for each client. */
  boolean isPilingUp() {
    return replies.total() - largeReplies.total() - reserve.total() > MOST_PILED_BYTES;
  }

  /** Whether replies are well past their budget, which no one client can bring about. */
  boolean isOverrun() {
    return replies.total() > replies.limit() + replies.limit() / 2;
  }
}
