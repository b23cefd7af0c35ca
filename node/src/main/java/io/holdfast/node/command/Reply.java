package io.holdfast.node.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.memory.ProcessMemory;
import io.holdfast.node.store.Entry;
import io.holdfast.node.text.Doubles;
import io.holdfast.node.text.Numbers;
import io.holdfast.node.text.RespWriter;

/** Writes replies straight to the output, in RESP3's types or as RESP2 spells each of them. */
public class Reply extends RespWriter {
  /** A read's reply of this length is never {@link Postponed}. */
  public static final long ALWAYS_ADMITTED = 128 << 10;

  public static final long LONGEST = 1L << 30;

  private static final long OK = '+' | 'O' << 8 | 'K' << 16 | (long) CRLF << 24;

  private int protocol = 2;
  private long limit = LONGEST;

  private boolean refusable;

  public Reply(Buffer out) {
    super(out);
  }

  public final void useProtocol(int version) {
    protocol = version;
  }

  public final boolean isResp3() {
    return protocol == 3;
  }

  public final void ok() {
    long at = out.ensure(Long.BYTES);
    Mem.putLong(at, OK);
    out.endAt(at + 5);
  }

  public final void simple(String text) {
    line('+', text);
  }

  /** The text starts with its code. Another protocol's front end words it differently. */
  public void error(String text) {
    line('-', text);
  }

  public final void integer(long value) {
    header(':', value);
  }

  /** 1 or 0, in both protocols. */
  public final void integer(boolean value) {
    integer(value ? 1 : 0);
  }

  public final void real(double value) {
    if (isResp3()) {
      long at = room(Doubles.LONGEST + 3);
      Mem.putByte(at, ',');
      long end = Doubles.write(at + 1, value);
      Mem.putShort(end, CRLF);
      out.endAt(end + 2);
    } else {
      bulkReal(value);
    }
  }

  /** Writes all of a double but its digits, and returns where they go. */
  public final long realOfLength(int length) {
    if (!isResp3()) {
      return bulkOfLength(length);
    }
    long at = room(length + 3L);
    Mem.putByte(at, ',');
    Mem.putShort(at + 1 + length, CRLF);
    out.endAt(at + length + 3);
    return at + 1;
  }

  /** A string's value. */
  public final void bulk(Entry entry) {
    bulk(entry.valueAddress(), entry.valueLength());
  }

  /** Where the string or number just written lies: a copy that outlasts changes to the store. */
  public final long lastBytes(int length) {
    return out.end() - 2 - length;
  }

  public final void nil() {
    nil('$');
  }

  public final void nilArray() {
    nil('*');
  }

  public final void map(long pairs) {
    header(isResp3() ? '%' : '*', isResp3() ? pairs : pairs * 2);
  }

  /** One entry of a map. */
  public final void field(String name, String value) {
    bulk(name);
    bulk(value);
  }

  public final void field(String name, long value) {
    bulk(name);
    integer(value);
  }

  public final void set(long count) {
    header(isResp3() ? '~' : '*', count);
  }

  public final void push(long count) {
    header(isResp3() ? '>' : '*', count);
  }

  /** Text for people, such as INFO's. */
  public final void verbatim(String text) {
    if (isResp3()) {
      long start = mark();
      bulk("txt:" + text);
      Mem.putByte(out.address() + start, '=');
    } else {
      bulk(text);
    }
  }

  /** The same for any bytes, with a format of three letters. */
  public final void verbatim(String format, long address, int length) {
    if (isResp3()) {
      long start = mark();
      long at = bulkOfLength(length + 4);
      Mem.copyIn((format + ":").getBytes(ISO_8859_1), 0, at, 4);
      Mem.copy(address, at + 4, length);
      Mem.putByte(out.address() + start, '=');
    } else {
      bulk(address, length);
    }
  }

  /** A place in the output, for {@link #arrayAt} and its like. */
  public final long mark() {
    return out.size();
  }

  /** Makes an array of what was written since the mark, when its length was not known before. */
  public final void arrayAt(long mark, long count) {
    insertHeader(mark, '*', count);
  }

  public final void setAt(long mark, long count) {
    insertHeader(mark, isResp3() ? '~' : '*', count);
  }

  /** Moves the few bytes written since {@code from} back to an earlier mark. */
  public final void moveBack(long from, long mark) {
    byte[] head = Mem.toBytes(out.address() + from, (int) (out.size() - from));
    Mem.copy(out.address() + mark, out.address() + mark + head.length, from - mark);
    Mem.copyIn(head, 0, out.address() + mark, head.length);
  }

  /** Writes one line. Line breaks in the text, which may be a client's, become blanks. */
  public final void line(char kind, String text) {
    out.appendByte(kind);
    out.append(text.replace('\r', ' ').replace('\n', ' ').getBytes(ISO_8859_1));
    Mem.putShort(out.extend(2), CRLF);
  }

  @Override
  protected final long room(long bytes) {
    if (out.size() + bytes > limit) {
      if (limit < LONGEST) {
        throw new Postponed();
      }
      throw CommandException.error("the reply would be longer than " + LONGEST + " bytes");
    }
    return bytes <= out.capacity() - out.size() ? out.end() : grow(bytes);
  }

  private long grow(long bytes) {
    long more = Math.max(bytes, out.capacity()); // A buffer at least doubles.
    if (refusable && more > ProcessMemory.ALWAYS_SPARE && more > spareMemory()) {
      throw new CommandException("OOM the reply would need more memory than this node has spare");
    }
    return out.ensure(bytes);
  }

  long spareMemory() {
    return ProcessMemory.spare();
  }

  /** Whether want of memory may fail the command. A write that has run must be told so. */
  public final void setRefusable(boolean refusable) {
    this.refusable = refusable;
  }

  /** Must come before a long run of bytes is written straight to the buffer. */
  public final void expect(long bytes) {
    room(bytes);
  }

  /** Below {@link #LONGEST}, a reply that would pass this is {@link Postponed}. */
  public final void limitTo(long bytes) {
    limit = bytes;
  }

  private void nil(char kind) {
    if (isResp3()) {
      long at = out.ensure(Integer.BYTES);
      Mem.putInt(at, '_' | CRLF << 8);
      out.endAt(at + 3);
    } else {
      header(kind, -1);
    }
  }

  private void insertHeader(long mark, char kind, long count) {
    long body = out.size() - mark;
    int length = Numbers.length(count) + 3;
    out.extend(length);
    Mem.copy(out.address() + mark, out.address() + mark + length, body);
    writeHeader(out.address() + mark, kind, count);
  }
}
