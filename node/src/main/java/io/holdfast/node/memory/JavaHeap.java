package io.holdfast.node.memory;

import java.util.concurrent.atomic.LongAdder;

/**
 * Gives the Java heap back to the system after clients have grown it and let go.
 *
 * <p>The heap shrinks only at a full collection, and a node that makes little garbage may never
 * have another. So whatever keeps clients' data on the heap says when it drops some, and a
 * collection is asked for once a good part of the heap has been dropped and that has stopped.
 */
public final class JavaHeap {
  /** Fed from all over the process, as the heap is. */
  private static final LongAdder DROPPED = new LongAdder();

  /** A heap that has not grown past this has nothing to give back. */
  private static final long RESTING_BYTES = 96 << 20;

  /** Less than this between two looks counts as having stopped. */
  private static final long TRICKLE_BYTES = 1 << 20;

  private long droppedAtLook;
  private long droppedAtTrim;

  /** Any thread may call this. */
  public static void noteDropped(long bytes) {
    DROPPED.add(bytes);
  }

  /** Call it every few seconds, from one thread. */
  public void trimIfDue() {
    if (isDue(DROPPED.sum(), Runtime.getRuntime().totalMemory())) {
      System.gc();
    }
  }

  /** {@code dropped} is the total since the process began. */
  boolean isDue(long dropped, long heapBytes) {
    boolean stopped = dropped - droppedAtLook < TRICKLE_BYTES;
    droppedAtLook = dropped;
    boolean grown = heapBytes > RESTING_BYTES;
    boolean due = grown && stopped && dropped - droppedAtTrim > heapBytes / 8;
    if (due || !grown) {
      droppedAtTrim = dropped;
    }
    return due;
  }
}
