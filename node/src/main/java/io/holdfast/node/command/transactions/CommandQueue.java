package io.holdfast.node.command.transactions;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Copies of a transaction's commands, off the heap. Each is a count of words, and then each word's
 * length and bytes. Beyond a small allowance, all of a node's queues draw on one budget.
 */
final class CommandQueue {
  private static final long BUDGET = 1 << 30;
  private static final long ALLOWANCE = 16 << 10;

  private final Buffer bytes = new Buffer();
  private final AtomicLong chargedByAll;
  private long charged;
  private int size;

  CommandQueue(AtomicLong chargedByAll) {
    this.chargedByAll = chargedByAll;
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
    if (charged != 0) {
      free();
    }
  }

  void free() {
    bytes.close();
    chargedByAll.addAndGet(-charged);
    charged = 0;
  }

  private void charge(long total) {
    if (total > charged + ALLOWANCE) {
      if (chargedByAll.addAndGet(total - charged) > BUDGET) {
        chargedByAll.addAndGet(charged - total);
        throw new CommandException("OOM open transactions would pass " + (BUDGET >> 20) + " MB");
      }
      charged = total;
    }
  }
}
