package io.holdfast.ops.load;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.rdb.Slice;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Encodes one command at a time as RESP, without garbage. The count of its words comes last. */
public final class CommandBuffer {
  /** Room for any header, of an array or of a word. */
  private static final int HEADER_BYTES = 16;

  private byte[] bytes = new byte[128 << 10];
  private int end;
  private int words;

  public CommandBuffer begin(String name) {
    end = HEADER_BYTES;
    words = 0;
    return word(name);
  }

  public CommandBuffer word(String text) {
    return word(text.getBytes(ISO_8859_1));
  }

  public CommandBuffer word(long number) {
    return word(Long.toString(number));
  }

  public CommandBuffer word(byte[] word) {
    return word(word, 0, word.length);
  }

  public CommandBuffer word(byte[] whole, int from, int length) {
    int at = reserve(length);
    System.arraycopy(whole, from, bytes, at, length);
    return this;
  }

  public CommandBuffer word(Slice word) {
    return word(word, 0, word.length());
  }

  public CommandBuffer word(Slice whole, int from, int length) {
    int at = reserve(length);
    MemorySegment.copy(whole.segment(), JAVA_BYTE, whole.offset() + from, bytes, at, length);
    return this;
  }

  public int words() {
    return words;
  }

  public int size() {
    return end;
  }

  /** Hands the command over. See {@link Loader#add}. */
  public void addTo(Loader loader, int database, int slot) {
    int start = HEADER_BYTES - headerLength(words);
    writeHeader(start, '*', words);
    loader.add(database, slot, bytes, start, end - start);
  }

  /** Frames a word, and returns where its bytes go. */
  private int reserve(int length) {
    long needed = (long) end + length + HEADER_BYTES + 2;
    if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.toIntExact(needed + (128 << 10)));
    }
    int at = writeHeader(end, '$', length);
    end = endLine(at + length);
    words++;
    return at;
  }

  private int writeHeader(int at, char type, int number) {
    int digitsEnd = at + headerLength(number) - 2;
    bytes[at] = (byte) type;
    for (int i = digitsEnd - 1, rest = number; i > at; i--, rest /= 10) {
      bytes[i] = (byte) ('0' + rest % 10);
    }
    return endLine(digitsEnd);
  }

  private int endLine(int at) {
    bytes[at] = '\r';
    bytes[at + 1] = '\n';
    return at + 2;
  }

  private static int headerLength(int number) {
    int length = "*0\r\n".length();
    for (int rest = number; rest >= 10; rest /= 10) {
      length++;
    }
    return length;
  }
}
