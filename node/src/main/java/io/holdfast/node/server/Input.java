package io.holdfast.node.server;

import io.holdfast.node.command.Executor;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.memory.PagePool;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that a connection has received and not yet consumed, in one piece. It holds a buffer
 * only while there are some, and grows by what arrives, never by what a length announces.
 */
public final class Input {
  /** More than this of one unfinished request counts against {@code maxmemory}. */
  private static final long FREE_BYTES = 256 << 10;

  private static final long HUGE_BYTES = 16 << 20;

  private final SpareBuffers spare;
  private final PagePool pool;
  private @Nullable Buffer buffer;
  private long consumed;
  private long borrowed;

  /** What arrives while a long command is using the buffer, which must not move under it. */
  private final Buffer late = new Buffer();

  private boolean inUse;
  private boolean repayOnUse;

  public Input(Worker worker) {
    this.spare = worker.spareBuffers();
    this.pool = worker.engine().store().pool();
  }

  public long start() {
    return buffer == null ? 0 : buffer.address() + consumed;
  }

  public long end() {
    return buffer == null ? 0 : buffer.end();
  }

  public long size() {
    Buffer held = buffer;
    return (held == null ? 0 : held.size() - consumed) + late.size();
  }

  public void consumeTo(long address) {
    consumed += address - start();
  }

  /**
   * Finds room for an unfinished request that fills the whole input.
   *
   * @return false if there is none: the request is to be discarded and refused
   */
  public boolean keepUnfinished(Executor executor) {
    long owed = size() - FREE_BYTES - borrowed;
    if (owed > 0) {
      long lent = executor.borrow(owed);
      if (lent < 0) {
        return false;
      }
      borrowed += lent;
    }
    return true;
  }

  /**
   * The request has all arrived, and the room it was given is now for its value. A huge one keeps
   * that room until its buffer goes, if the store can hold it twice.
   */
  public void arrived() {
    if (borrowed < HUGE_BYTES || borrowed > pool.limit() / 3) {
      repay();
    } else {
      repayOnUse = true;
    }
  }

  /** The request is not to be kept after all. */
  public void repay() {
    if (borrowed != 0) {
      pool.charge(-borrowed);
      borrowed = 0;
      repayOnUse = false;
    }
  }

  /**
   * Where the next read should land, to be passed to {@link #receive}. A long one lands in place. A
   * short one is copied, so that a connection takes no more room than its requests do.
   */
  ByteBuf room(int bytes) {
    if (inUse || bytes <= Inlet.SHORTEST_READ) {
      return spare.landing();
    }
    return Unpooled.wrappedBuffer(Mem.asByteBuffer(buffer().ensure(bytes), bytes)).clear();
  }

  /** Takes the bytes and releases them. */
  public void receive(ByteBuf bytes) {
    int length = bytes.readableBytes();
    long to = (inUse ? late : buffer()).extend(length);
    if (!bytes.hasMemoryAddress()) {
      bytes.readBytes(Mem.asByteBuffer(to, length));
    } else if (bytes.memoryAddress() + bytes.readerIndex() != to) {
      Mem.copy(bytes.memoryAddress() + bytes.readerIndex(), to, length);
    }
    bytes.release();
  }

  /** Addresses stay good from here until {@link #endUse}. */
  public void beginUse() {
    inUse = true;
  }

  public void endUse() {
    inUse = false;
    if (repayOnUse && consumed >= borrowed) {
      repay();
    }
    if (buffer != null && consumed == buffer.size()) {
      letGo();
    } else if (buffer != null && consumed > buffer.size() / 2) {
      keepRest(buffer);
    }
    if (!late.isEmpty()) {
      buffer().append(late.address(), late.size());
      late.close();
    }
  }

  public void close() {
    repay();
    letGo();
    late.close();
  }

  /** Moves what is left to the front, and to a smaller buffer if a large request has gone. */
  private void keepRest(Buffer old) {
    if (consumed < FREE_BYTES) {
      old.discard(consumed);
    } else {
      buffer = spare.take();
      buffer.append(old.address() + consumed, old.size() - consumed);
      spare.giveBack(old);
    }
    consumed = 0;
  }

  private Buffer buffer() {
    if (buffer == null) {
      buffer = spare.take();
    }
    return buffer;
  }

  private void letGo() {
    if (buffer != null) {
      spare.giveBack(buffer);
      buffer = null;
      consumed = 0;
    }
  }
}
