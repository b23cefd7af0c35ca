package io.holdfast.node.memcached;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.memory.Mem;

/** One line of text, split at blanks where it lies. Reused. */
final class Line {
  /** More than any command has, apart from a retrieval's keys. */
  static final int MOST_WORDS = 24;

  private final long[] starts = new long[MOST_WORDS];
  private final int[] lengths = new int[MOST_WORDS];
  private final Decimals decimals = new Decimals();
  private int count;
  private long end;

  /** Finds the first words, up to {@link #MOST_WORDS}. */
  void split(long start, long end) {
    this.end = end;
    count = 0;
    for (long at = skipBlanks(start, end); at < end && count < MOST_WORDS; count++) {
      long next = endOfWord(at, end);
      starts[count] = at;
      lengths[count] = (int) (next - at);
      at = skipBlanks(next, end);
    }
  }

  int count() {
    return count;
  }

  long start(int word) {
    return starts[word];
  }

  int length(int word) {
    return lengths[word];
  }

  /** The address after the last word and any blanks. */
  long end() {
    return end;
  }

  /** A word as {@link #pack} gives it, or 0 if it is missing or longer than 8 bytes. */
  long packed(int word) {
    return word < count && lengths[word] <= Long.BYTES
        ? Mem.getPartialLong(starts[word], lengths[word])
        : 0;
  }

  String text(int word) {
    return new String(Mem.toBytes(starts[word], lengths[word]), ISO_8859_1);
  }

  /** These three read a word from an offset on. Follow them with {@link #takeFailure}. */
  int signed32(int word, int offset) {
    return decimals.signed32(starts[word] + offset, lengths[word] - offset);
  }

  int unsigned32(int word, int offset) {
    return decimals.unsigned32(starts[word] + offset, lengths[word] - offset);
  }

  long unsigned64(int word, int offset) {
    return decimals.unsigned64(starts[word] + offset, lengths[word] - offset);
  }

  boolean takeFailure() {
    return decimals.takeFailure();
  }

  /** Up to 8 characters, as the long that they are in memory. */
  static long pack(String text) {
    long packed = 0;
    for (int i = text.length() - 1; i >= 0; i--) {
      packed = packed << Byte.SIZE | text.charAt(i);
    }
    return packed;
  }

  static long skipBlanks(long from, long end) {
    long at = from;
    while (at < end && Mem.getByte(at) == ' ') {
      at++;
    }
    return at;
  }

  static long endOfWord(long from, long end) {
    long blank = Mem.indexOf(from, end, ' ');
    return blank < 0 ? end : blank;
  }
}
