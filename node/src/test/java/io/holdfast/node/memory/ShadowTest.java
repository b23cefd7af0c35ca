package io.holdfast.node.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.OneKey;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** These also fail if the build ever stops turning the checked mode on. */
class ShadowTest {
  private static final String FREED = "freed memory";
  private static final String PAST_END = "past an allocation's end";
  private static final String NEIGHBOUR = "the next allocation";

  @AutoClose private final PagePool pool = new PagePool(64 << 20);
  private final Slabs slabs = new Slabs(pool);

  @Test
  void everyKindOfAccessToAFreedChunkIsAFault() {
    long kept = slabs.allocate(100);
    long chunk = slabs.allocate(100);
    slabs.free(chunk);
    assertFault(FREED, () -> Mem.getByte(chunk + 99));
    assertFault(FREED, () -> Mem.getUnsignedShort(chunk));
    assertFault(FREED, () -> Mem.getInt(chunk));
    assertFault(FREED, () -> Mem.getLong(chunk));
    assertFault(FREED, () -> Mem.putByte(chunk, 1));
    assertFault(FREED, () -> Mem.putShort(chunk, 1));
    assertFault(FREED, () -> Mem.putInt(chunk, 1));
    assertFault(FREED, () -> Mem.putLong(chunk, 1));
    assertFault(FREED, () -> Mem.copy(chunk, kept, 100));
    assertFault(FREED, () -> Mem.copy(kept, chunk, 100));
    assertFault(FREED, () -> Mem.copyIn(new byte[9], 0, chunk, 9));
    assertFault(FREED, () -> Mem.toBytes(chunk, 9));
    assertFault(FREED, () -> Mem.fill(chunk, 100, 0));
    assertFault(FREED, () -> Mem.equal(kept, chunk, 100));
    assertFault(FREED, () -> Mem.asByteBuffer(chunk, 100));
    assertFault(FREED, () -> slabs.free(chunk));
    assertThat(slabs.allocate(100)).isEqualTo(chunk);
    Mem.fill(chunk, 100, 1);
  }

  @Test
  void anOverrunIsAFaultWhateverComesNext() {
    long first = slabs.allocate(64);
    long second = slabs.allocate(64);
    Mem.putLong(first + 56, 1);
    assertFault(NEIGHBOUR, () -> Mem.putLong(first + 57, 1));
    assertFault(NEIGHBOUR, () -> Mem.fill(first, 65, 0));
    assertFault(FREED, () -> Mem.getByte(second + 64));
    long large = slabs.allocate(1 << 20);
    Mem.fill(large, 1 << 20, 1);
    assertFault(FREED, () -> Mem.fill(large, (1 << 20) + 1, 1));
  }

  @Test
  void aValueEndsAtItsLastByteAndNotAtItsChunks() {
    try (OneKey key = new OneKey()) {
      long value = key.entry().put(Type.STRING, 1001, Entry.NEVER);
      Mem.fill(value, 1001, 0);
      assertFault(PAST_END, () -> Mem.getByte(value + 1001));
      assertThat(key.entry().resize(1002)).isEqualTo(value);
      Mem.putByte(value + 1001, 0);
      key.entry().resize(1000);
      assertFault(PAST_END, () -> Mem.getByte(value + 1000));
    }
  }

  @Test
  void aBlocksAddressIsStaleOnceItIsResizedOrFreed() {
    BlockHeap heap = new BlockHeap(slabs);
    Blocks blocks = new Blocks().at(heap, heap.create());
    int handle = blocks.allocate(100);
    long small = blocks.address(handle);
    long large = blocks.resize(handle, 200_000);
    assertFault(FREED, () -> Mem.getByte(small));
    blocks.free(handle);
    assertFault(FREED, () -> Mem.getByte(large + 100_000));
  }

  @Test
  void aBuffersAddressIsStaleOnceItHasGrownOrClosed() {
    Buffer buffer = new Buffer();
    long small = buffer.extend(10);
    assertFault(PAST_END, () -> Mem.putLong(small + buffer.capacity() - 7, 0));
    long large = buffer.extend(10_000);
    assertFault(FREED, () -> Mem.getByte(small));
    buffer.close();
    assertFault(FREED, () -> Mem.getByte(large));
  }

  private static void assertFault(String place, ThrowingCallable access) {
    assertThatThrownBy(access).hasMessageContaining(place).isSameAs(Shadow.takeFault());
  }
}
