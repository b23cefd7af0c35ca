package io.holdfast.node.server;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledDirectByteBuf;
import io.netty.channel.Channel;

/** Hands native bytes to Netty. */
public final class NativeBytes {
  static final int LONGEST_COPY = 256 << 10;
  private static final int SLICE = 512 << 10;

  private NativeBytes() {}

  /**
   * Empties a buffer into a ByteBuf: by copying if it is small, or else by giving up its memory.
   */
  public static ByteBuf drain(Buffer buffer, ByteBufAllocator allocator) {
    int length = Math.toIntExact(buffer.size());
    if (length > LONGEST_COPY) {
      return new Owned(buffer.detach(), allocator);
    }
    ByteBuf bytes = allocator.directBuffer(length);
    append(buffer.address(), length, bytes);
    buffer.reset();
    return bytes;
  }

  /** Copies bytes that may wait long into the C heap, which, unlike Netty's pool, shrinks again. */
  static ByteBuf copyToKeep(long address, int length, ByteBufAllocator allocator) {
    Buffer copy = new Buffer();
    copy.append(address, length);
    return new Owned(copy, allocator);
  }

  public static void append(long address, int length, ByteBuf to) {
    to.ensureWritable(length);
    if (to.hasMemoryAddress()) {
      Mem.copy(address, to.memoryAddress() + to.writerIndex(), length);
      to.writerIndex(to.writerIndex() + length);
    } else {
      to.writeBytes(Mem.asByteBuffer(address, length));
    }
  }

  /** Netty counts a message as unsent until all of it has gone, so a large one goes in slices. */
  @SuppressWarnings("FutureReturnValueIgnored") // A void promise reports to exceptionCaught.
  public static void writeInSlices(ByteBuf bytes, Channel channel) {
    while (bytes.readableBytes() > SLICE) {
      channel.write(bytes.readRetainedSlice(SLICE), channel.voidPromise());
    }
    channel.write(bytes, channel.voidPromise());
  }

  private static final class Owned extends UnpooledDirectByteBuf {
    private final Buffer memory;

    Owned(Buffer memory, ByteBufAllocator allocator) {
      super(
          allocator, Mem.asByteBuffer(memory.address(), (int) memory.size()), (int) memory.size());
      this.memory = memory;
    }

    @Override
    protected void deallocate() {
      super.deallocate();
      memory.close();
    }
  }
}
