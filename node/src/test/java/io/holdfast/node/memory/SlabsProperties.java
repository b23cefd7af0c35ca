package io.holdfast.node.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** The allocator against a model: a sorted map of what should be where. */
class SlabsProperties {
  private record Chunk(int size, int fill) {}

  @Property(tries = 25, seed = "1", shrinking = ShrinkingMode.OFF)
  void chunksNeverOverlapAndSurviveCompaction(@ForAll long seed) {
    Random random = new Random(seed);
    try (PagePool pool = new PagePool(64 << 20)) {
      Slabs slabs = new Slabs(pool);
      TreeMap<Long, Chunk> model = new TreeMap<>();
      for (int phase = 0; phase < 4; phase++) {
        int scale = 8 << random.nextInt(14);
        for (int i = Math.min(5000, (16 << 20) / scale); i > 0; i--) {
          Chunk chunk = new Chunk(scale + random.nextInt(scale), 1 + random.nextInt(255));
          long address = slabs.allocate(chunk.size());
          Mem.fill(address, chunk.size(), chunk.fill());
          assertThat(model.put(address, chunk)).isNull();
        }
        for (long address : List.copyOf(model.keySet())) {
          if (random.nextInt(3) > 0) {
            model.remove(address);
            slabs.free(address);
          }
        }
        audit(pool, slabs, model);
        while (slabs.compact((from, to) -> model.put(to, model.remove(from)))) {}
        audit(pool, slabs, model);
        assertThat(slabs.usage())
            .as("no class keeps a span's worth of free chunks")
            .allMatch(c -> c.freeChunks() < (c.usedChunks() + c.freeChunks()) / c.spans());
      }
      model.keySet().forEach(slabs::free);
      assertThat(pool.used()).isZero();
    }
  }

  @Property(tries = 20, seed = "2", shrinking = ShrinkingMode.OFF)
  void blocksKeepTheirHandlesThroughResizingMovingAndCopying(@ForAll long seed) {
    Random random = new Random(seed);
    try (PagePool pool = new PagePool(64 << 20)) {
      Slabs slabs = new Slabs(pool);
      BlockHeap heap = new BlockHeap(slabs);
      Blocks blocks = new Blocks().at(heap, heap.create());
      long numbering = slabs.bytesInChunks() - blocks.bytes();
      Map<Integer, Chunk> model = new HashMap<>();
      List<Integer> handles = new ArrayList<>();
      for (int step = 0; step < 4000; step++) {
        int size = 1 + random.nextInt(random.nextInt(200) == 0 ? 200_000 : 300);
        int dice = handles.isEmpty() ? 0 : random.nextInt(step < 2500 ? 4 : 9);
        if (dice < 2) {
          handles.add(blocks.allocate(size));
          assertThat(model).doesNotContainKey(handles.getLast());
          model.put(handles.getLast(), new Chunk(size, random.nextInt(256)));
          Mem.fill(blocks.address(handles.getLast()), size, model.get(handles.getLast()).fill());
        } else if (dice == 2) {
          int handle = handles.get(random.nextInt(handles.size()));
          blocks.resize(handle, size);
          model.compute(handle, (_, old) -> new Chunk(Math.min(size, old.size()), old.fill()));
        } else {
          int handle = handles.remove(/* index */ random.nextInt(handles.size()));
          blocks.free(handle);
          model.remove(handle);
          slabs.compact((_, to) -> heap.moved(to));
        }
      }
      assertThat(blocks.bytes()).isEqualTo(slabs.bytesInChunks() - numbering);

      BlockHeap other = new BlockHeap(new Slabs(pool));
      Blocks copy = new Blocks().at(other, other.copyOf(blocks));
      Blocks moved = new Blocks().at(other, other.takeOver(blocks));
      assertThat(slabs.bytesInSpans()).isZero();
      for (Blocks value : List.of(copy, moved)) {
        model.forEach((handle, chunk) -> assertFilled(value.address(handle), chunk));
        other.discard(value.number());
      }
      while (other.sweep()) {}
      assertThat(pool.used()).isZero();
    }
  }

  @Example
  void aLargeValueChangesPartitionWithoutMovingMostOfItsBlocks() {
    int size = 4096 - Blocks.HEADER;
    try (PagePool pool = new PagePool(128 << 20)) {
      BlockHeap heap = new BlockHeap(new Slabs(pool));
      Blocks blocks = new Blocks().at(heap, heap.create());
      Map<Integer, Long> addresses = new HashMap<>();
      for (int i = 0; i < 10_000; i++) {
        int handle = blocks.allocate(size);
        addresses.put(handle, blocks.address(handle));
        Mem.fill(blocks.address(handle), size, handle % 256);
      }

      BlockHeap other = new BlockHeap(new Slabs(pool));
      int neighbour = other.create(); // So that the value's number changes.
      Blocks moved = new Blocks().at(other, other.takeOver(blocks));
      assertThat(heap.allSlabs().mapToLong(Slabs::bytesInSpans).sum()).isZero();
      assertThat(addresses.keySet().stream().filter(h -> moved.address(h) != addresses.get(h)))
          .hasSizeLessThanOrEqualTo((int) (Annex.THRESHOLD / size));

      addresses.keySet().stream().filter(handle -> handle % 4 != 0).forEach(moved::free);
      addresses.keySet().removeIf(handle -> handle % 4 != 0);
      moved.resize(10_000, 2 * size);
      while (other.compactAnnex() || other.slabs.compact((_, to) -> other.moved(to))) {}
      assertThat(pool.used()).isLessThan(moved.bytes() + moved.bytes() / 16);

      Blocks copy = new Blocks().at(heap, heap.copyOf(moved));
      for (Blocks value : List.of(moved, copy)) {
        addresses.keySet().forEach(h -> assertFilled(value.address(h), new Chunk(size, h % 256)));
        value.heap().discard(value.number());
        while (value.heap().sweep()) {}
        assertThat(value.heap().allSlabs()).hasSize(1);
      }
      other.discard(neighbour);
      assertThat(pool.used()).isZero();
    }
  }

  @Example
  void scatteredFreePagesGoBackToTheSystemWhenLargeValuesNeedTheRoom() {
    long limit = 64 << 20;
    try (PagePool pool = new PagePool(limit)) {
      Slabs slabs = new Slabs(pool);
      List<Long> small = new ArrayList<>();
      while (pool.used() < limit) {
        small.add(slabs.allocate(32 << 10));
      }
      for (int i = 0; i < small.size(); i += 2) {
        slabs.free(small.get(i));
      }
      while (pool.used() < limit) {
        slabs.allocate(512 << 10);
      }
      assertThat(pool.resident()).isLessThanOrEqualTo(limit + (16 << 20));
    }
  }

  @Example
  void freedPagesMergeInWhateverOrderTheyComeBack() {
    try (PagePool pool = new PagePool(64 << 20)) {
      Slabs slabs = new Slabs(pool);
      Random random = new Random(3);
      List<Long> runs = new ArrayList<>();
      while (pool.used() < 32 << 20) {
        runs.add(slabs.allocatePages(1 + random.nextInt(100_000)));
      }
      long lowest = runs.getFirst();
      long resident = pool.resident();
      Collections.shuffle(runs, random);
      runs.forEach(slabs::free);

      for (int i = 0; i < 4; i++) {
        assertThat(slabs.allocatePages(8 << 20)).isEqualTo(lowest + i * (8L << 20));
      }
      assertThat(pool.resident()).isEqualTo(resident);
    }
  }

  @Example
  void manyValuesKeepTheirNumbersAndLeaveNothingBehind() {
    try (PagePool pool = new PagePool(64 << 20)) {
      BlockHeap heap = new BlockHeap(new Slabs(pool));
      Blocks blocks = new Blocks();
      for (int round = 0; round < 2; round++) {
        int[] values = IntStream.generate(heap::create).limit(10_000).toArray();
        for (int value : values) {
          Mem.putInt(blocks.address(blocks.at(heap, value).allocate(4)), value);
        }
        for (int value : values) {
          assertThat(Mem.getInt(blocks.at(heap, value).address(Blocks.ROOT))).isEqualTo(value);
          heap.discard(value);
        }
        assertThat(pool.used()).isZero();
      }
    }
  }

  @Example
  void referencesReachAllOfALargePool() {
    try (PagePool pool = new PagePool(200L << 30)) {
      Slabs slabs = new Slabs(pool);
      for (int size = 1; size < 2000; size += 7) {
        long chunk = slabs.allocate(size);
        assertThat(pool.address(pool.reference(chunk))).isEqualTo(chunk);
      }
      assertThat(pool.address(-1) - pool.address(0)).isGreaterThan(200L << 30);
    }
  }

  private static void audit(PagePool pool, Slabs slabs, SortedMap<Long, Chunk> model) {
    long end = 0;
    long bytes = 0;
    for (Map.Entry<Long, Chunk> entry : model.entrySet()) {
      assertThat(entry.getKey()).isGreaterThanOrEqualTo(end);
      assertThat(slabs.sizeOf(entry.getKey())).isEqualTo(slabs.sizeFor(entry.getValue().size()));
      assertFilled(entry.getKey(), entry.getValue());
      end = entry.getKey() + entry.getValue().size();
      bytes += slabs.sizeOf(entry.getKey());
    }
    assertThat(slabs.bytesInChunks()).isEqualTo(bytes);
    assertThat(pool.used()).isEqualTo(slabs.bytesInSpans());
  }

  private static void assertFilled(long address, Chunk chunk) {
    boolean uniform = Mem.equal(address, address + 1, chunk.size() - 1);
    assertThat(uniform && Mem.getUnsignedByte(address) == chunk.fill()).isTrue();
  }
}
