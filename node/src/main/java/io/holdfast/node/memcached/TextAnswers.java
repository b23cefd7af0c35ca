package io.holdfast.node.memcached;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.text.Numbers;

/** The classic text replies. With {@code noreply} there are none at all, not even errors. */
final class TextAnswers implements Answers {
  static final int CRLF = '\r' | '\n' << 8;

  private static final long VALUE = Line.pack("VALUE ");
  private static final long END = Line.pack("END\r\n");
  private static final long STORED = Line.pack("STORED\r\n");
  private static final byte[] TOUCHED = "TOUCHED\r\n".getBytes(US_ASCII);

  /** All of a retrieval's reply but the key and the value. */
  private static final int LONGEST_FRAME = 32 + 3 * Numbers.LONGEST;

  @Override
  public void status(Buffer out, Request request, Status status, long token) {
    if (request.has(Request.QUIET) || (status == Status.MISS && request.has(Request.MORE))) {
      return;
    }
    if (status == Status.STORED) {
      out.appendLong(STORED);
    } else if (status == Status.MISS && !request.has(Request.WITH_VALUE)) {
      out.append(Status.NOT_FOUND.text);
    } else {
      out.append(status.text);
    }
  }

  @Override
  public void item(Buffer out, Request request, Entry entry, Sighting sighting) {
    if (request.has(Request.WITH_VALUE)) {
      value(out, request, entry);
    } else if (!request.has(Request.QUIET)) {
      out.append(TOUCHED);
    }
  }

  @Override
  public void number(Buffer out, Request request, Entry entry, Sighting sighting, long number) {
    if (!request.has(Request.QUIET)) {
      Decimals.append(out, number);
      endLine(out);
    }
  }

  @Override
  public void failure(Buffer out, Request request, String reason) {
    if (!request.has(Request.QUIET)) {
      serverError(out, reason);
    }
  }

  static void serverError(Buffer out, String reason) {
    out.append(("SERVER_ERROR " + reason + "\r\n").getBytes(ISO_8859_1));
  }

  static void endLine(Buffer out) {
    Mem.putShort(out.extend(2), CRLF);
  }

  private static void value(Buffer out, Request request, Entry entry) {
    int length = entry.valueLength();
    long at = out.ensure((long) LONGEST_FRAME + request.keyLength + length);
    Mem.putLong(at, VALUE);
    at += "VALUE ".length();
    Mem.copy(request.key, at, request.keyLength);
    at = field(at + request.keyLength, Integer.toUnsignedLong(entry.flags()));
    at = field(at, length);
    if (request.has(Request.WITH_TOKEN)) {
      at = field(at, Tokens.of(entry));
    }
    Mem.putShort(at, CRLF);
    Mem.copy(entry.valueAddress(), at + 2, length);
    at += 2L + length;
    Mem.putShort(at, CRLF);
    Mem.putLong(at + 2, END);
    out.endAt(at + 2 + (request.has(Request.MORE) ? 0 : "END\r\n".length()));
  }

  private static long field(long at, long number) {
    if (number < 10) {
      Mem.putShort(at, ' ' | ('0' + (int) number) << 8);
      return at + 2;
    }
    Mem.putByte(at, ' ');
    return Numbers.write(at + 1, number);
  }
}
