package io.holdfast.node.commands.transactions;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.memory.PagePool;
import io.holdfast.node.session.Quota;

/**
 * Copies of a transaction's commands, off the heap. Each is a count of words, and then each word's
 * length and bytes. Beyond a small allowance, all of a node's queues draw on one budget.
 */
final class CommandQueue {
  private static final long LEAST_BUDGET = 64 << 20;
  private static final long MOST_BUDGET = 1 << 30;

  private final Buffer bytes = new Buffer();
  private final Quota.Share share;
  private final PagePool pool;
  private int size;

  CommandQueue(Quota quota, PagePool pool) {
    this.share = quota.new Share();
    this.pool = pool;
  }

  int size() {
    return size;
  }

  long bytes() {
    return bytes.size();
  }

  void add(Args args) {
    charge(bytes.size() + args.bytes() + Integer.BYTES * (args.count() + 1L));
    bytes.appendInt(args.count());
    for (int i = 0; i < args.count(); i++) {
      bytes.appendInt(args.length(i));
      bytes.append(args.address(i), args.length(i));
    }
    size++;
  }

  /** Shows the command at an offset, the first at 0, and returns the offset of the next. */
  long read(long offset, Args into) {
    into.clear();
    long at = bytes.address() + offset + Integer.BYTES;
    for (int left = Mem.getInt(at - Integer.BYTES); left > 0; left--) {
      int length = Mem.getInt(at);
      into.add(at + Integer.BYTES, length);
      at += Integer.BYTES + length;
    }
    return at - bytes.address();
  }

  void clear() {
    size = 0;
    bytes.truncate(0);
    if (share.isCharged()) {
      free();
    }
  }

  void free() {
    bytes.close();
    share.release();
  }

  /** Queues evict nothing, but may use the room that the store leaves. */
  private void charge(long total) {
    long room = Math.max(pool.limit() / 4, pool.limit() - pool.used());
    long budget = Math.clamp(room, LEAST_BUDGET, MOST_BUDGET);
    if (!share.growTo(total, budget)) {
      throw new CommandException(
          "OOM this transaction is too large for the "
              + (budget >> 20)
              + " MB that open transactions share");
    }
  }
}
