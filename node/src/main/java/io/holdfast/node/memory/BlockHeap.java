package io.holdfast.node.memory;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * One partition's large values, each a set of {@link Blocks} known by a number. Because it can list
 * any value's blocks, it moves, copies and frees values without knowing their type.
 */
public final class BlockHeap {
  /** The first byte of every block's chunk. */
  public static final int CHUNK_MARK = 1;

  final Slabs slabs;

  final ValueNumbers numbers;
  private final Deque<Integer> discarded = new ArrayDeque<>();
  private final Blocks view = new Blocks();

  public BlockHeap(Slabs slabs) {
    this.slabs = slabs;
    this.numbers = new ValueNumbers(slabs);
  }

  /** Starts a value with no blocks and returns its number, which is never 0. */
  public int create() {
    int value = numbers.take();
    view.at(this, value).format();
    return value;
  }

  /** Without the lock: most likely where the address of a value's table is kept. */
  public long guessCell(int value) {
    return numbers.guessCell(value);
  }

  /** Drops a value at once, however large: {@link #sweep} frees its blocks later. */
  public void discard(int value) {
    if (view.at(this, value).freeSome(4)) {
      numbers.giveBack(value);
    } else {
      discarded.add(value);
    }
  }

  public boolean hasDiscarded() {
    return !discarded.isEmpty();
  }

  /** Frees a few blocks of discarded values, or returns false if there are none. */
  public boolean sweep() {
    Integer value = discarded.peek();
    if (value == null) {
      return false;
    }
    if (view.at(this, value).freeSome(64)) {
      numbers.giveBack(discarded.remove());
    }
    return true;
  }

  /** Copies a value of any partition into this one. Its handles stay the same. */
  public int copyOf(Blocks original) {
    int value = numbers.take();
    view.at(this, value).fillFrom(original, false);
    return value;
  }

  /** Like {@link #copyOf}, but frees the original as it goes, so memory does not double. */
  public int takeOver(Blocks original) {
    BlockHeap source = original.heap();
    if (source.equals(this)) {
      return original.number();
    }
    int value = numbers.take();
    view.at(this, value).fillFrom(original, true);
    source.numbers.giveBack(original.number());
    return value;
  }

  /** Follows a chunk marked {@link #CHUNK_MARK} that compaction has moved. */
  public void moved(long chunk) {
    view.at(this, Blocks.valueOf(chunk)).settle(chunk);
  }
}
