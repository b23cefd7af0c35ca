package io.holdfast.node.memory;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

  /** By value. Statistics read it without the lock. */
  private final Map<Integer, Annex> annexes = new ConcurrentHashMap<>();

  /** The annexes in which something was freed since they were last compacted. */
  private final SequencedSet<Annex> loosened = new LinkedHashSet<>();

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
      forget(value);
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
      forget(discarded.remove());
    }
    return true;
  }

  /** Copies a value of any partition into this one. Its handles stay the same. */
  public int copyOf(Blocks original) {
    int value = numbers.take();
    Annex annex = original.heap().annexes.get(original.number());
    if (annex != null) {
      ensureAnnex(value, annex.firstHandle);
    }
    view.at(this, value).fillFrom(original, false, Integer.MAX_VALUE);
    return value;
  }

  /** Like {@link #copyOf}, but frees the original as it goes, so memory does not double. */
  public int takeOver(Blocks original) {
    BlockHeap source = original.heap();
    if (source.equals(this)) {
      return original.number();
    }
    int value = numbers.take();
    Annex annex = source.annexes.get(original.number());
    view.at(this, value)
        .fillFrom(original, true, annex == null ? Integer.MAX_VALUE : annex.firstHandle);
    source.forget(original.number());
    if (annex != null) {
      attach(annex, value);
      loosened.add(annex);
    }
    return value;
  }

  /** Follows a chunk marked {@link #CHUNK_MARK} that compaction has moved. */
  public void moved(long chunk) {
    view.at(this, Blocks.valueOf(chunk)).settle(chunk);
  }

  /** Returns one span of an annex to the pool, or false if none can spare one. */
  public boolean compactAnnex() {
    for (; !loosened.isEmpty(); loosened.removeFirst()) {
      Annex annex = loosened.getFirst();
      if (annex.slabs.compact((_, to) -> view.at(this, annex.value).settle(to))) {
        return true;
      }
    }
    return false;
  }

  /** The partition's own allocator, and then those of its annexes. */
  public Stream<Slabs> allSlabs() {
    return Stream.concat(Stream.of(slabs), annexes.values().stream().map(annex -> annex.slabs));
  }

  void ensureAnnex(int value, int firstHandle) {
    if (!annexes.containsKey(value)) {
      attach(new Annex(slabs.sibling(), firstHandle), value);
    }
  }

  /** The allocator of one block. */
  Slabs slabsFor(int value, int handle) {
    Annex annex = annexOf(value, handle);
    return annex == null ? slabs : annex.slabs;
  }

  /** The same, for a caller that is about to free its chunk. */
  Slabs slabsToFree(int value, int handle) {
    Annex annex = annexOf(value, handle);
    if (annex == null) {
      return slabs;
    }
    loosened.add(annex);
    return annex.slabs;
  }

  private @Nullable Annex annexOf(int value, int handle) {
    Annex annex = handle <= Blocks.ROOT || annexes.isEmpty() ? null : annexes.get(value);
    return annex != null && handle >= annex.firstHandle ? annex : null;
  }

  private void attach(Annex annex, int value) {
    annex.value = value;
    annexes.put(value, annex);
  }

  private void forget(int value) {
    if (!annexes.isEmpty()) {
      loosened.remove(annexes.remove(value));
    }
    numbers.giveBack(value);
  }
}
