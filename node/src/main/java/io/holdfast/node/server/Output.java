package io.holdfast.node.server;

import io.holdfast.node.command.Engine;
import io.holdfast.node.command.Reply;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.WriteBufferWaterMark;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A connection's replies on their way out, in order.
 *
 * <p>This is where the first two promises are kept. A reply is <em>held</em> until every in-sync
 * replica has acknowledged what its command wrote or read, and until the master has been seen to
 * hold its lease after the read.
 */
final class Output {
  /** With these marks, what Netty has to write before it is writable is all it has. */
  static final WriteBufferWaterMark WATER_MARK = new WriteBufferWaterMark(1, 16 << 10);

  private record Held(ByteBuf bytes, long offset, boolean awaitsLease) {}

  private final Channel channel;
  private final Engine engine;
  private final Flusher flusher;
  private final Deque<Held> held = new ArrayDeque<>(2);
  private long heldBytes;
  private long totalBytes;

  /** The longest run of replies added since the client last had nothing left to take. */
  private long longest;

  Output(Channel channel, Engine engine, Flusher flusher) {
    this.flusher = flusher;
    this.channel = channel;
    this.engine = engine;
  }

  /** Sends or holds replies that saw the log up to {@code offset}. */
  void add(ByteBuf bytes, long offset, boolean needsLease) {
    longest = Math.max(unsent() == 0 ? 0 : longest, bytes.readableBytes());
    totalBytes += bytes.readableBytes();
    boolean awaitsLease = needsLease && !isLeased();
    if (held.isEmpty() && !awaitsLease && offset <= engine.committed()) {
      NativeBytes.writeInSlices(bytes, channel);
      flusher.flushSoon(channel);
    } else {
      heldBytes += bytes.readableBytes();
      held.add(new Held(bytes, offset, awaitsLease));
    }
  }

  /** Sends the held replies that may now leave. */
  void release() {
    long committed = engine.committed();
    long before = heldBytes;
    for (Held next = held.peek(); next != null && next.offset <= committed; next = held.peek()) {
      if (next.awaitsLease && !isLeased()) {
        break;
      }
      heldBytes -= next.bytes.readableBytes();
      NativeBytes.writeInSlices(held.remove().bytes, channel);
    }
    if (heldBytes != before) {
      flusher.flushSoon(channel);
    }
  }

  boolean isHolding() {
    return !held.isEmpty();
  }

  /** Bytes held, or waiting for the client to read. */
  long unsent() {
    return heldBytes
        + (channel.isWritable() || !channel.isActive() ? 0 : channel.bytesBeforeWritable());
  }

  /** The memory that those take: a large reply's is freed only when its last byte has gone. */
  long retained() {
    long unsent = unsent();
    return unsent == 0 ? 0 : Math.max(unsent, longest);
  }

  /** The length of the longest reply among those, if a crowded node would have put it off. */
  long largeReply() {
    return longest > Reply.LONGEST_WHEN_CROWDED && unsent() != 0 ? longest : 0;
  }

  /** Rises for as long as the client is taking replies. */
  long sent() {
    return totalBytes - unsent();
  }

  void discardHeld() {
    held.forEach(reply -> reply.bytes.release());
    held.clear();
    heldBytes = 0;
  }

  private boolean isLeased() {
    long until = engine.gate().servesUntil();
    return until == Long.MAX_VALUE || System.nanoTime() < until;
  }
}
