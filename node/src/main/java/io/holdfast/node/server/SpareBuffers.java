package io.holdfast.node.server;

import io.holdfast.node.memory.Buffer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import java.util.ArrayDeque;
import java.util.Deque;

/** One thread's idle input buffers, so that an idle connection needs none of its own. */
final class SpareBuffers {
  private static final long MOST_BYTES = 4 << 20;

  private final Deque<Buffer> buffers = new ArrayDeque<>();
  private final ByteBuf landing =
      PooledByteBufAllocator.DEFAULT.directBuffer(ReadAllocator.SHORTEST_READ);
  private long bytes;

  /** The one buffer for short reads. It must be released before the next is made. */
  ByteBuf landing() {
    return landing.clear().retain();
  }

  Buffer take() {
    Buffer buffer = buffers.pollFirst();
    if (buffer == null) {
      return new Buffer();
    }
    bytes -= buffer.capacity();
    return buffer;
  }

  void giveBack(Buffer buffer) {
    if (bytes + buffer.capacity() > MOST_BYTES) {
      buffer.close();
    } else {
      buffer.truncate(0);
      bytes += buffer.capacity();
      buffers.push(buffer);
    }
  }

  void close() {
    buffers.forEach(Buffer::close);
    buffers.clear();
    landing.release();
  }
}
