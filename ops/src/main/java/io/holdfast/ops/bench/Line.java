package io.holdfast.ops.bench;

import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import org.jspecify.annotations.Nullable;

/** Where one connection stands in a {@link Run}. */
final class Line {
  final Wire wire;
  final SelectionKey key;
  Replies replies = new RespReplies();
  boolean isSubscriber;

  /** The batch that is partly written, if one is. */
  @Nullable ByteBuffer unsent;

  int awaited;

  /** When its batch is or was due, in nanoseconds since the run began. */
  long dueAt;

  Line(Wire wire, SelectionKey key) {
    this.wire = wire;
    this.key = key;
  }

  void listenFor(Replies messages) {
    replies = messages;
    isSubscriber = true;
  }
}
