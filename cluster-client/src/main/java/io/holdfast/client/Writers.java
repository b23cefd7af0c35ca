package io.holdfast.client;

import io.netty.buffer.ByteBuf;
import java.security.SecureRandom;
import java.util.Arrays;

/**
 * Issues the tokens that let a node recognise a write it has already applied.
 *
 * <p>A writer has one write outstanding at a time, so a node need remember only each writer's last
 * reply and the client never has to acknowledge anything. The writer freed last is reused first,
 * which keeps their number at the client's peak concurrency. See docs/client-protocol.md.
 *
 * <p>It takes no locks: the I/O thread has one, and each direct line has its own.
 *
 * <p>Token bytes: | 0 client id | 12 writer number | 16 sequence number | 24
 */
final class Writers {
  static final int TOKEN_BYTES = 24;

  private final byte[] clientId = new byte[12];
  private int[] free = new int[64];
  private int freeCount;
  private int created;
  private long sequence;

  Writers() {
    new SecureRandom().nextBytes(clientId);
  }

  /** Writes the call's token, which is the same each time it is sent. */
  void writeToken(Call<?> call, ByteBuf out) {
    if (call.issuer == null) {
      call.issuer = this;
      call.writer = freeCount > 0 ? free[--freeCount] : created++;
      call.sequence = ++sequence;
    }
    out.writeBytes(call.issuer.clientId).writeInt(call.writer).writeLong(call.sequence);
  }

  /** Frees the writer of a call that will not be sent again. */
  static void release(Call<?> call) {
    if (call.issuer != null) {
      call.issuer.free(call.writer);
      call.issuer = null;
    }
  }

  private void free(int writer) {
    if (freeCount == free.length) {
      free = Arrays.copyOf(free, 2 * freeCount);
    }
    free[freeCount++] = writer;
  }
}
