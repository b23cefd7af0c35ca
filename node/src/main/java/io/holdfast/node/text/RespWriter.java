package io.holdfast.node.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;

/**
 * Appends RESP's arrays and bulk strings to a buffer: enough to write a command.
 *
 * <p>Strings are written as Latin-1, which maps chars to bytes one to one. So bytes from a client,
 * read as Latin-1, come back unchanged.
 */
public class RespWriter {
  protected static final int CRLF = '\r' | '\n' << 8;
  private static final int LONGEST_HEADER = Numbers.LONGEST + 3;

  protected final Buffer out;

  public RespWriter(Buffer out) {
    this.out = out;
  }

  public final Buffer buffer() {
    return out;
  }

  public final void array(long count) {
    header('*', count);
  }

  public final void bulk(long address, int length) {
    Mem.copy(address, bulkOfLength(length), length);
  }

  public final void bulk(byte[] bytes) {
    Mem.copyIn(bytes, 0, bulkOfLength(bytes.length), bytes.length);
  }

  public final void bulk(String text) {
    bulk(text.getBytes(ISO_8859_1));
  }

  public final void bulkLong(long value) {
    Numbers.write(bulkOfLength(Numbers.length(value)), value);
  }

  public final void bulkReal(double value) {
    // The digits go where a header of one digit leaves them, and move if it needs two.
    long at = room(Doubles.LONGEST + 8);
    int length = (int) (Doubles.write(at + 4, value) - (at + 4));
    if (length >= 10) {
      Mem.copy(at + 4, at + 5, length);
    }
    long end = writeHeader(at, '$', length) + length;
    Mem.putShort(end, CRLF);
    out.endAt(end + 2);
  }

  /** Writes all of a bulk string but its contents, and returns where they go. */
  public final long bulkOfLength(int length) {
    long at = writeHeader(room(LONGEST_HEADER + 2L + length), '$', length);
    Mem.putShort(at + length, CRLF);
    out.endAt(at + length + 2);
    return at;
  }

  protected final void header(char kind, long number) {
    out.endAt(writeHeader(room(LONGEST_HEADER), kind, number));
  }

  /** Makes room for this many bytes and returns where they go. */
  protected long room(long bytes) {
    return out.ensure(bytes);
  }

  protected static long writeHeader(long at, char kind, long number) {
    if (number >= 0 && number < 10) {
      Mem.putInt(at, kind | ('0' + (int) number) << 8 | CRLF << 16);
      return at + 4;
    }
    Mem.putByte(at, kind);
    long end;
    if (number >= 0 && number < 100) {
      Mem.putShort(at + 1, ('0' + (int) number / 10) | ('0' + (int) number % 10) << 8);
      end = at + 3;
    } else {
      end = Numbers.write(at + 1, number);
    }
    Mem.putShort(end, CRLF);
    return end + 2;
  }
}
