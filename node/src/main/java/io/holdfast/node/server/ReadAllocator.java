package io.holdfast.node.server;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.util.UncheckedBooleanSupplier;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Sizes one channel's reads by those before, and lets its reader say where they land. */
final class ReadAllocator extends AdaptiveRecvByteBufAllocator {
  static final int SHORTEST_READ = 32 << 10;
  private static final int LONGEST_READ = 512 << 10;

  private @Nullable IntFunction<ByteBuf> room;

  ReadAllocator() {
    super(SHORTEST_READ, SHORTEST_READ, LONGEST_READ);
  }

  /** From now on this is asked, with a size, for each read's buffer. */
  void readInto(IntFunction<ByteBuf> room) {
    this.room = room;
  }

  @Override
  @SuppressWarnings("deprecation") // Handle is what Netty's own interface returns.
  public Handle newHandle() {
    return new Reads((ExtendedHandle) super.newHandle());
  }

  private final class Reads extends DelegatingHandle implements ExtendedHandle {
    private final ExtendedHandle adaptive;

    Reads(ExtendedHandle adaptive) {
      super(adaptive);
      this.adaptive = adaptive;
    }

    @Override
    public ByteBuf allocate(ByteBufAllocator allocator) {
      return room == null ? super.allocate(allocator) : room.apply(guess());
    }

    @Override
    public boolean continueReading(UncheckedBooleanSupplier maybeMoreData) {
      return adaptive.continueReading(maybeMoreData);
    }
  }
}
