package io.holdfast.ops.bench;

import java.nio.ByteBuffer;

/** Replies in RESP2, of any shape. An error counts as one wherever it is nested. */
final class RespReplies implements Replies {
  /** The first byte of the line being read, or 0 between lines. */
  private byte kind;

  private long number;
  private boolean negative;
  private long bytesToSkip;

  /** How many values must still end before the reply does. */
  private long valuesLeft = 1;

  private int completed;
  private int misses;

  @Override
  public int count(ByteBuffer bytes, int end) {
    completed = 0;
    int at = 0;
    while (at < end) {
      at = bytesToSkip > 0 ? skip(at, end) : readLine(bytes, at, end);
    }
    return completed;
  }

  @Override
  public int takeMisses() {
    int taken = misses;
    misses = 0;
    return taken;
  }

  private int skip(int at, int end) {
    int skipped = (int) Math.min(bytesToSkip, end - at);
    bytesToSkip -= skipped;
    if (bytesToSkip == 0) {
      endValue();
    }
    return at + skipped;
  }

  private int readLine(ByteBuffer bytes, int from, int end) {
    int at = from;
    if (kind == 0) {
      kind = bytes.get(at++);
      number = 0;
      negative = false;
      if (kind == '-') {
        throw Replies.unwanted(bytes, at, end);
      }
    }
    while (at < end) {
      byte next = bytes.get(at++);
      if (next >= '0') {
        number = number * 10 + next - '0';
      } else if (next == '\n') {
        endLine();
        break;
      } else if (next == '-') {
        negative = true;
      }
    }
    return at;
  }

  private void endLine() {
    if (kind == '$' && !negative) {
      bytesToSkip = number + 2;
    } else {
      if (kind == '*' && !negative && number > 0) {
        valuesLeft += number;
      } else if (kind == '*' || kind == '$') {
        misses++;
      }
      endValue();
    }
    kind = 0;
  }

  private void endValue() {
    if (--valuesLeft == 0) {
      completed++;
      valuesLeft = 1;
    }
  }
}
