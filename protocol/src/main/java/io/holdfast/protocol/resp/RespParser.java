package io.holdfast.protocol.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns one connection's bytes into values, however they are cut up.
 *
 * <p>It consumes everything but an unfinished line, and keeps the unfinished aggregates and string,
 * so no byte is looked at twice. Memory follows the bytes that have arrived, never a length they
 * claim. After a {@link RespException} the stream has no meaning and must be closed.
 */
public final class RespParser {
  /** The longest line: a status, an error, a length or an inline request. */
  private static final int MAX_LINE_BYTES = InlineCommand.MAX_BYTES;

  private static final int MAX_DEPTH = 128;
  private static final int MAX_STRING_BYTES = Integer.MAX_VALUE - 16;
  private static final int FIRST_STRING_BYTES = 64 * 1024;
  private static final int FIRST_ITEMS = 1024;
  private static final byte[] EMPTY = {};

  /** An aggregate that still lacks items. */
  private record Open(byte type, int size, List<Resp> items) {}

  private final boolean requests;
  private final long maxValueBytes;
  private final List<Open> open = new ArrayList<>();
  private long valueBytes;
  private int scanned;
  private byte stringType; // Zero outside a string.
  private byte[] string = EMPTY;
  private int stringLength;
  private int stringFilled;

  private RespParser(boolean requests, long maxValueBytes) {
    this.requests = requests;
    this.maxValueBytes = maxValueBytes;
  }

  /** Returns a parser of replies, each at most {@code maxValueBytes} on the wire. */
  public static RespParser forReplies(long maxValueBytes) {
    return new RespParser(false, maxValueBytes);
  }

  /**
   * Returns a parser of requests, multibulk or inline, each at most {@code maxValueBytes} on the
   * wire. It yields only non-empty {@link Resp.Array}s of {@link Resp.Bulk}.
   */
  public static RespParser forRequests(long maxValueBytes) {
    return new RespParser(true, maxValueBytes);
  }

  /** Returns the next value, or null if more bytes are needed. */
  public @Nullable Resp parse(ByteBuf in) {
    while (in.isReadable()) {
      Resp value;
      if (stringType != 0) {
        if (!fillString(in)) {
          return null;
        }
        value = finishString();
      } else {
        int newline = findNewline(in);
        if (newline < 0) {
          return null;
        }
        value = readLine(in, in.readerIndex(), newline);
        in.readerIndex(newline + 1);
      }
      while (value != null && !open.isEmpty()) {
        value = addToInnermost(value);
      }
      if (stringType == 0 && open.isEmpty()) {
        valueBytes = 0;
      }
      if (value != null) {
        return value;
      }
    }
    return null;
  }

  private int findNewline(ByteBuf in) {
    int start = in.readerIndex();
    int end = start + Math.min(in.readableBytes(), MAX_LINE_BYTES);
    for (int i = start + scanned; i < end; i++) {
      if (in.getByte(i) == '\n') {
        scanned = 0;
        charge(i + 1 - start);
        return i;
      }
    }
    scanned = end - start;
    if (scanned == MAX_LINE_BYTES) {
      throw new RespException(requests ? "too big inline request" : "line too long");
    }
    return -1;
  }

  private @Nullable Resp readLine(ByteBuf in, int start, int newline) {
    byte type = in.getByte(start);
    if (requests && open.isEmpty() && type != '*') {
      return inline(in, start, newline);
    }
    if (requests && !open.isEmpty() && type != '$') {
      throw new RespException("expected '$', got '" + printable(type) + "'");
    }
    int from = start + 1;
    int to = newline - 1;
    if (to < from || in.getByte(to) != '\r') {
      throw new RespException("expected CRLF");
    }
    return switch (type) {
      case '$', '=', '!' -> beginString(type, number(in, from, to, "invalid bulk length"));
      case '*', '%', '~', '>', '|' ->
          beginAggregate(type, number(in, from, to, "invalid multibulk length"));
      case ':' -> new Resp.Int(number(in, from, to, "invalid integer"));
      case '+' ->
          to - from == 2 && in.getShort(from) == ('O' << 8 | 'K')
              ? Resp.Simple.OK
              : new Resp.Simple(text(in, from, to));
      case '-' -> new Resp.Err(text(in, from, to));
      case '_' -> Resp.Nil.BULK;
      case '#' -> new Resp.Bool(in.getByte(from) == 't');
      case ',' -> new Resp.Real(Reals.parse(text(in, from, to)));
      case '(' -> bigNumber(text(in, from, to));
      default -> throw new RespException("unknown type '" + printable(type) + "'");
    };
  }

  private static @Nullable Resp inline(ByteBuf in, int start, int newline) {
    byte[] line = new byte[newline - start];
    in.getBytes(start, line);
    List<byte[]> words = InlineCommand.split(line, 0, line.length);
    return words.isEmpty() ? null : Resp.command(words.toArray());
  }

  private @Nullable Resp beginString(byte type, long length) {
    if (length == -1 && !requests) {
      return Resp.Nil.BULK;
    }
    if (length < (type == '=' ? 4 : 0) || length > Math.min(maxValueBytes, MAX_STRING_BYTES)) {
      throw new RespException("invalid bulk length");
    }
    charge(length + 2);
    stringType = type;
    stringLength = (int) length;
    stringFilled = 0;
    string = new byte[Math.min(stringLength, FIRST_STRING_BYTES)];
    return null;
  }

  private boolean fillString(ByteBuf in) {
    int count = Math.min(in.readableBytes(), stringLength - stringFilled);
    if (stringFilled + count > string.length) {
      string = Arrays.copyOf(string, (int) Math.min(stringLength, 4L * (stringFilled + count)));
    }
    in.readBytes(string, stringFilled, count);
    stringFilled += count;
    if (stringFilled < stringLength || in.readableBytes() < 2) {
      return false;
    }
    if (in.readShort() != RespEncoder.CRLF) {
      throw new RespException("expected CRLF");
    }
    return true;
  }

  private Resp finishString() {
    byte[] bytes = string;
    byte type = stringType;
    string = EMPTY;
    stringType = 0;
    return switch (type) {
      case '!' -> new Resp.Err(new String(bytes, UTF_8));
      case '=' ->
          new Resp.Verbatim(
              new String(bytes, 0, 3, UTF_8), new String(bytes, 4, bytes.length - 4, UTF_8));
      default -> new Resp.Bulk(bytes);
    };
  }

  private @Nullable Resp beginAggregate(byte type, long count) {
    if (requests && count <= 0) {
      return null;
    } else if (count == -1) {
      return Resp.Nil.ARRAY;
    } else if (count < 0 || count > Math.min(maxValueBytes, Integer.MAX_VALUE / 2)) {
      throw new RespException("invalid multibulk length");
    } else if (count == 0) {
      return aggregate(type, List.of());
    } else if (open.size() == MAX_DEPTH) {
      throw new RespException("nested deeper than " + MAX_DEPTH);
    }
    int size = (int) (type == '%' || type == '|' ? 2 * count : count);
    open.add(new Open(type, size, new ArrayList<>(Math.min(size, FIRST_ITEMS))));
    return null;
  }

  /** Returns the aggregate that this item completes, if any. */
  private @Nullable Resp addToInnermost(Resp item) {
    Open innermost = open.get(open.size() - 1);
    innermost.items().add(item);
    if (innermost.items().size() < innermost.size()) {
      return null;
    }
    open.remove(open.size() - 1);
    return aggregate(innermost.type(), innermost.items());
  }

  private static @Nullable Resp aggregate(byte type, List<Resp> items) {
    return switch (type) {
      case '%' -> new Resp.Pairs(items);
      case '~' -> new Resp.Members(items);
      case '>' -> new Resp.Push(items);
      case '|' -> null; // Attributes describe the value that follows, and may be ignored.
      default -> new Resp.Array(items);
    };
  }

  private void charge(long bytes) {
    valueBytes += bytes;
    if (valueBytes > maxValueBytes) {
      throw new RespException("value is larger than " + maxValueBytes + " bytes");
    }
  }

  private static long number(ByteBuf in, int from, int to, String complaint) {
    boolean negative = in.getByte(from) == '-';
    int first = negative ? from + 1 : from;
    long sum = 0; // Kept negative, the side on which long has the greater range.
    for (int i = first; i < to; i++) {
      int digit = in.getByte(i) - '0';
      if (digit < 0 || digit > 9 || sum < Long.MIN_VALUE / 10 || sum * 10 - digit > 0) {
        throw new RespException(complaint);
      }
      sum = sum * 10 - digit;
    }
    if (first == to || (!negative && sum == Long.MIN_VALUE)) {
      throw new RespException(complaint);
    }
    return negative ? sum : -sum;
  }

  private static Resp bigNumber(String text) {
    try {
      return new Resp.BigNumber(new BigInteger(text));
    } catch (NumberFormatException e) {
      throw new RespException("invalid big number");
    }
  }

  private static String text(ByteBuf in, int from, int to) {
    return in.toString(from, to - from, UTF_8);
  }

  private static char printable(byte b) {
    return b < ' ' || b > '~' ? ' ' : (char) b;
  }
}
