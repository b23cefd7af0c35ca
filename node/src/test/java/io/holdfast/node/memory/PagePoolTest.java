package io.holdfast.node.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The pool on kernels with each size of page, which wipe whole pages as the real ones do. */
@ParameterizedClass
@ValueSource(ints = {4 << 10, 16 << 10, 64 << 10})
class PagePoolTest {
  private static final int LIMIT = 48 << 20;

  private record Value(long address, int size, int fill) {}

  private final int page;
  private final PagePool pool;
  private final Slabs slabs;
  private final Set<Long> released = new HashSet<>();
  private LongConsumer onRelease = _ -> {};

  PagePoolTest(int page) {
    this.page = page;
    this.pool = new PagePool(LIMIT, new SystemPages(page, this::release));
    this.slabs = new Slabs(pool);
  }

  @AfterEach
  void close() {
    pool.close();
  }

  @Test
  void givingFreePagesBackLeavesTheirNeighboursWhole() {
    List<Value> values = fill();
    List<Value> freed = values.subList(0, values.size() / 2);
    freed.forEach(value -> slabs.free(value.address()));
    freed.clear();

    pool.leaveRoomFor(2L * LIMIT);

    assertThat(released).isNotEmpty();
    assertThat(values).allMatch(PagePoolTest::isWhole);
  }

  @Test
  void aSystemPageGoesBackWithTheLastOfItsValues() {
    List<Value> values = fill();
    long bytes = pool.used();
    for (Value value : values) {
      slabs.free(value.address());
      pool.leaveRoomFor(2L * LIMIT);
    }

    assertThat((long) released.size() * page).isGreaterThanOrEqualTo(bytes - 2L * page);
  }

  @Test
  void aLargeValueThatGrowsIsNeitherCountedNorResidentTwice() {
    int size = 30 << 20;
    BlockHeap heap = new BlockHeap(slabs);
    Blocks blocks = new Blocks().at(heap, heap.create());
    long old = blocks.address(blocks.allocate(size));
    Mem.fill(old, size, 7);
    onRelease =
        bytes -> {
          assertThat(bytes).isLessThanOrEqualTo(4 << 20);
          assertThat(pool.used()).isLessThan(size + (2 << 20));
        };

    long moved = blocks.resize(Blocks.ROOT, size + (1 << 20));

    assertThat((long) released.size() * page).isGreaterThan(size - (1 << 20));
    assertThat(isWhole(new Value(moved, size, 7))).isTrue();
    assertThat(pool.used()).isEqualTo(slabs.bytesInSpans());
  }

  /** Returns them in random order. */
  private List<Value> fill() {
    Random random = new Random(1);
    List<Value> values = new ArrayList<>();
    while (pool.used() < LIMIT / 2) {
      int size = PagePool.PAGE * (1 + random.nextInt(20));
      Value value = new Value(slabs.allocatePages(size), size, 1 + random.nextInt(255));
      Mem.fill(value.address(), size, value.fill());
      values.add(value);
    }
    Collections.shuffle(values, random);
    return values;
  }

  private void release(long address, long bytes) {
    assertThat(address % page).as("madvise refuses an address inside a page").isZero();
    onRelease.accept(bytes);
    for (long at = address; at < address + bytes; at += page) {
      MemorySegment.ofAddress(at).reinterpret(page).fill((byte) 0); // Mem would call it freed.
      released.add(at);
    }
  }

  private static boolean isWhole(Value value) {
    return Mem.getUnsignedByte(value.address()) == value.fill()
        && Mem.equal(value.address(), value.address() + 1, value.size() - 1);
  }
}
