package io.holdfast.node.server;

import io.holdfast.node.cluster.Recall;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.ReplyConditions;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.session.Receipt;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A connection's replies on their way out, in order.
 *
 * <p>This is where the first two promises are kept. A reply is <em>held</em> until every in-sync
 * replica has acknowledged what its command wrote or read, and until the master has been seen to
 * hold its lease after the read, and until no near cache can show an older value.
 */
final class Output {
  private record Held(
      ByteBuf bytes,
      long offset,
      boolean awaitsLease,
      @Nullable Recall recall,
      List<Receipt> receipts) {}

  private final SocketWriter writer;
  private final Receipts receipts;
  private final Engine engine;
  private final Deque<Held> held = new ArrayDeque<>(2);
  private long heldBytes;
  private long totalBytes;

  /** The longest run of replies added since the client last had nothing left to take. */
  private long longest;

  Output(SocketWriter writer, Receipts receipts, Engine engine) {
    this.receipts = receipts;
    this.writer = writer;
    this.engine = engine;
  }

  /** Sends replies, or holds them until their conditions are met, and empties their buffer. */
  void add(Buffer replies, ReplyConditions conditions) {
    long offset = conditions.offset();
    Recall recall = conditions.recall();
    longest = Math.max(unsent() == 0 ? 0 : longest, replies.size());
    totalBytes += replies.size();
    List<Receipt> followed = receipts.takeFresh();
    // A master without a lease may have a successor that has put a pop's elements back.
    boolean awaitsLease = conditions.needsLease() && (!followed.isEmpty() || !isLeased());
    if (held.isEmpty()
        && followed.isEmpty()
        && !awaitsLease
        && recall == null
        && offset <= engine.log().committed()) {
      writer.send(replies);
    } else {
      heldBytes += replies.size();
      ByteBuf bytes = NativeBytes.drain(replies, PooledByteBufAllocator.DEFAULT);
      held.add(new Held(bytes, offset, awaitsLease, recall, followed));
    }
  }

  /** Sends the held replies that may now leave. */
  void release() {
    long committed = engine.log().committed();
    for (Held next = held.peek(); next != null && next.offset <= committed; next = held.peek()) {
      if ((next.recall != null && !next.recall.isOver(System.nanoTime()))
          || (next.awaitsLease && !isLeased())) {
        break;
      }
      heldBytes -= next.bytes.readableBytes();
      writer.send(held.remove().bytes);
      receipts.follow(next.receipts);
    }
  }

  /** The recall that the next reply is held for, if any. */
  @Nullable Recall awaitedRecall() {
    Held next = held.peek();
    return next == null ? null : next.recall;
  }

  boolean isHolding() {
    return !held.isEmpty();
  }

  /** Bytes held, or waiting for the client to read. */
  long unsent() {
    return heldBytes + writer.backlog();
  }

  /** The memory that those take: a large reply's is freed only when its last byte has gone. */
  long retained() {
    long unsent = unsent();
    return unsent == 0 ? 0 : Math.max(unsent, longest);
  }

  /** The length of the longest reply among those, if a crowded node would have put it off. */
  long largeReply() {
    return longest > Reply.ALWAYS_ADMITTED && unsent() != 0 ? longest : 0;
  }

  /** All the bytes that were ever added. */
  long total() {
    return totalBytes;
  }

  /** Rises for as long as the client is taking replies. */
  long sent() {
    return totalBytes - unsent();
  }

  void discardHeld() {
    receipts.settle(receipts.takeFresh(), false);
    held.reversed().forEach(reply -> receipts.settle(reply.receipts, false));
    held.forEach(reply -> reply.bytes.release());
    held.clear();
    heldBytes = 0;
  }

  private boolean isLeased() {
    long until = engine.admission().servingState().servesUntil();
    return until == Long.MAX_VALUE || System.nanoTime() < until;
  }
}
