package io.holdfast.ops.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Counts RESP2 replies as their bytes go by, without keeping any. */
final class ReplyCounter {
  private static final int LONGEST_ERROR = 200;

  /** The first byte of the line being read, or 0 between lines. */
  private byte kind;

  private long number;
  private boolean negative;
  private long bytesToSkip;

  /** How many values must still end before the reply does. */
  private long valuesLeft = 1;

  private int completed;

  /**
   * Returns how many replies ended within these bytes.
   *
   * @throws IllegalArgumentException at an error reply, which no benchmark should be timing
   */
  int count(byte[] bytes, int end) {
    completed = 0;
    int at = 0;
    while (at < end) {
      if (bytesToSkip > 0) {
        int skipped = (int) Math.min(bytesToSkip, end - at);
        at += skipped;
        bytesToSkip -= skipped;
        if (bytesToSkip == 0) {
          endValue();
        }
      } else if (kind == 0) {
        beginLine(bytes, at++, end);
      } else {
        readLine(bytes[at++]);
      }
    }
    return completed;
  }

  private void beginLine(byte[] bytes, int at, int end) {
    kind = bytes[at];
    number = 0;
    negative = false;
    if (kind == '-') {
      String text = new String(bytes, at + 1, Math.min(LONGEST_ERROR, end - at - 1), UTF_8);
      throw new IllegalArgumentException(
          "the server answered " + text.lines().findFirst().orElse(""));
    }
  }

  private void readLine(byte next) {
    if (next >= '0') {
      number = number * 10 + next - '0';
    } else if (next == '-') {
      negative = true;
    } else if (next == '\n') {
      if (kind == '$' && !negative) {
        bytesToSkip = number + 2;
      } else {
        valuesLeft += kind == '*' && !negative ? number : 0;
        endValue();
      }
      kind = 0;
    }
  }

  private void endValue() {
    if (--valuesLeft == 0) {
      completed++;
      valuesLeft = 1;
    }
  }
}
