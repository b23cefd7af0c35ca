package io.holdfast.ops.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/**
 * Replies that are all as long as one example, in any protocol. Only the first bytes of each are
 * compared: an error differs there, and a reply of another length puts the next one out of step.
 */
final class UniformReplies implements Replies {
  private static final int COMPARED = 3;

  private final byte[] example;
  private int position;

  UniformReplies(String example) {
    this.example = example.getBytes(UTF_8);
  }

  @Override
  public int count(ByteBuffer bytes, int end) {
    int completed = 0;
    for (int at = 0; at < end; ) {
      if (position < COMPARED && bytes.get(at) != example[position]) {
        throw Replies.unwanted(bytes, Math.max(0, at - position), end);
      }
      int step = position < COMPARED ? 1 : Math.min(example.length - position, end - at);
      at += step;
      position += step;
      if (position == example.length) {
        position = 0;
        completed++;
      }
    }
    return completed;
  }

  @Override
  public int takeMisses() {
    return 0;
  }
}
