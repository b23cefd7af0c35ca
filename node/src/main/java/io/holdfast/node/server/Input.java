package io.holdfast.node.server;

import io.holdfast.node.exec.Executor;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Store;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that a connection has received and not yet consumed, in one piece. It holds a buffer
 * only while there are some, and grows by what arrives, never by what a length announces.
 */
public final class Input {
  /** What becomes of a request that has only partly arrived. */
  public enum Admission {
    KEPT,
    /** No more of it is read until others have gone. Ask again at the next turn. */
    WAITING,
    /** There is no room: it is to be discarded and refused. */
    REFUSED
  }

  /** More than this of one request is lent by {@link Uploads}. */
  public static final long FREE_BYTES = 64 << 10;

  /** Once this much has been consumed, what is left moves to a smaller buffer. */
  private static final long LARGE_BYTES = 256 << 10;

  /** Five seconds, in ticks, for an upload to bring another {@link #FREE_BYTES}. */
  private static final int TICKS_TO_PROGRESS = 50;

  private static final long HUGE_BYTES = 16 << 20;

  private final SpareBuffers spare;
  private final Store store;
  private final Uploads.Loan loan;
  private @Nullable Buffer buffer;
  private long consumed;
  private boolean awaitsRoom;
  private boolean isMakingRoom;
  private long sizeAtProgress;
  private int idleTicks;

  /** What arrives while a long command is using the buffer, which must not move under it. */
  private final Buffer late = new Buffer();

  private boolean inUse;
  private boolean repayOnUse;

  public Input(Worker worker) {
    this.spare = worker.spareBuffers();
    this.store = worker.engine().store();
    this.loan = worker.uploads().new Loan();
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
   * @param announced the least that it will come to, as far as is known
   * @param mayWait false for a link, on which other clients' requests would wait too
   */
  public Admission keepUnfinished(Executor executor, long announced, boolean mayWait) {
    if (announced > Uploads.RESERVE && announced > store.largestWrite()) {
      return Admission.REFUSED;
    }
    long wanted = size() - FREE_BYTES;
    if (wanted > loan.total() && !loan.lend(wanted - loan.total(), mayWait)) {
      awaitsRoom = true;
      return Admission.WAITING;
    }
    if (wanted > loan.total()) {
      long made = executor.borrow(wanted - loan.total());
      if (made < 0) {
        return Admission.REFUSED;
      }
      loan.addMade(made);
      isMakingRoom = wanted > loan.total();
    }
    return Admission.KEPT;
  }

  /** Whether the last turn ended in {@link Admission#WAITING}. */
  boolean awaitsRoom() {
    return awaitsRoom;
  }

  /** Whether the last turn ran out before all the room for a request had been made. */
  boolean isMakingRoom() {
    return isMakingRoom;
  }

  /** Whether an upload has stalled with room that others are waiting for. Call it every tick. */
  boolean holdsUpOthers() {
    if (loan.isEmpty() || awaitsRoom || Math.abs(size() - sizeAtProgress) >= FREE_BYTES) {
      sizeAtProgress = size();
      idleTicks = 0;
    }
    return ++idleTicks > TICKS_TO_PROGRESS && loan.isWanted();
  }

  /**
   * The request has all arrived, and the room it was given is now for its value. A huge one keeps
   * that room until its buffer goes, if the store can hold it twice.
   */
  public void arrived() {
    if (loan.inStore() < HUGE_BYTES || loan.inStore() > store.pool().limit() / 3) {
      repay();
    } else {
      loan.stepAside();
      repayOnUse = true;
    }
  }

  /** The request is not to be kept after all. */
  public void repay() {
    loan.repay();
    repayOnUse = false;
  }

  /**
   * Where the next read should land, to be passed to {@link #receive}. A long one lands in place. A
   * short one is copied, so that a connection takes no more room than its requests do.
   */
  ByteBuf room(int bytes) {
    if (inUse || bytes <= ReadAllocator.SHORTEST_READ) {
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
    isMakingRoom = false;
    awaitsRoom = false;
  }

  public void endUse() {
    inUse = false;
    if (repayOnUse && consumed >= loan.total()) {
      repay();
    }
    if (buffer != null && consumed == buffer.size()) {
      letGo();
    } else if (buffer != null && consumed > buffer.size() / 2) {
      keepRest(buffer);
    }
    if (awaitsRoom && buffer != null && buffer.capacity() > 4 * buffer.size()) {
      moveTo(new Buffer(), buffer); // A spare buffer may be far larger than what it is counted as.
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
    if (consumed < LARGE_BYTES) {
      old.discard(consumed);
      consumed = 0;
    } else {
      moveTo(spare.take(), old);
    }
  }

  private void moveTo(Buffer empty, Buffer old) {
    empty.append(old.address() + consumed, old.size() - consumed);
    spare.giveBack(old);
    buffer = empty;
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
