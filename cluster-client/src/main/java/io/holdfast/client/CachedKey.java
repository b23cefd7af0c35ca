package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import io.holdfast.protocol.resp.RespEncoder;
import io.holdfast.protocol.resp.RespParser;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The replies that a {@link NearCache} has for one key.
 *
 * <p>It enters the cache, empty, before a read is sent. So an invalidation that overtakes the reply
 * finds it and drops it, and the reply fills an object that nobody will use. Replies are kept as
 * bytes, or as immutable text, since a caller may change what it is given.
 */
final class CachedKey {
  /** About what the heap spends on a key, and on each reply, besides their bytes. */
  private static final int KEY_OVERHEAD = 200;

  private static final int REPLY_OVERHEAD = 100;

  /** In place of an expiry: further off than any process lives. */
  static final long LASTING_NANOS = Long.MAX_VALUE / 4;

  final NearSession.Term term;

  private volatile boolean dropped;
  private volatile long expiresAt;

  /** The reply to GET as {@link Codec#STRING} reads it, if that has been asked for. */
  private volatile @Nullable String text;

  private volatile @Nullable Resp string;

  /** The other replies, encoded, by the words of their commands. */
  private volatile @Nullable Map<String, byte[]> others;

  private long bytes;

  CachedKey(String key, NearSession.Term term, long now) {
    this.term = term;
    this.expiresAt = now + LASTING_NANOS;
    this.bytes = KEY_OVERHEAD + 2L * key.length();
  }

  /**
   * Whether what it held before this call may be shown. The lease is read first: one that was
   * granted after an invalidation is published after the drop.
   */
  boolean isFresh(long now) {
    return term.covers(now) && !isSpent(now);
  }

  /** Whether it can never be shown again, even under a new lease. */
  boolean isSpent(long now) {
    return dropped || now - expiresAt >= 0;
  }

  void drop() {
    dropped = true;
  }

  @Nullable String text() {
    return text;
  }

  /** Keeps the text of the reply to GET, and returns whether it weighs more for that. */
  boolean keepText() {
    if (text != null || !(string instanceof Resp.Bulk bulk)) {
      return false;
    }
    synchronized (this) {
      bytes += text == null ? REPLY_OVERHEAD + bulk.bytes().length : 0;
      text = bulk.asText();
    }
    return true;
  }

  /** Returns a copy of a reply, or null. A null {@code words} stands for GET. */
  @Nullable Resp reply(@Nullable String words) {
    if (words == null) {
      Resp value = string;
      return value == null ? null : copy(value);
    }
    Map<String, byte[]> replies = others;
    byte[] encoded = replies == null ? null : replies.get(words);
    return encoded == null
        ? null
        : RespParser.forReplies(Long.MAX_VALUE).parse(Unpooled.wrappedBuffer(encoded));
  }

  synchronized void keep(@Nullable String words, Resp reply, long until) {
    if (until - expiresAt < 0) {
      expiresAt = until;
    }
    if (words == null) {
      bytes += string != null || reply.isNil() ? 0 : reply.asBytes().length;
      string = copy(reply);
      return;
    }
    if (others == null) {
      others = new ConcurrentHashMap<>(2);
    }
    ByteBuf encoded = Unpooled.buffer();
    RespEncoder.write(reply, 3, encoded);
    if (others.put(words, ByteBufUtil.getBytes(encoded)) == null) {
      bytes += REPLY_OVERHEAD + (long) words.length() + encoded.readableBytes();
    }
  }

  synchronized int weight() {
    return (int) Math.min(bytes, Integer.MAX_VALUE);
  }

  private static Resp copy(Resp value) {
    return value instanceof Resp.Bulk bulk ? new Resp.Bulk(bulk.bytes().clone()) : value;
  }
}
