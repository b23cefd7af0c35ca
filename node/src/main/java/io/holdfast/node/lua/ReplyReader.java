package io.holdfast.node.lua;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.text.Doubles;

/** Turns a command's reply into a Lua value. The RESP is the node's own, so it is trusted. */
final class ReplyReader {
  private static final int CRLF = 2;
  private static final int BATCH = 64;
  private static final int FORMAT_LENGTH = 3;

  private final LuaStack stack;
  private final Collector collector;
  private final Fields fields;
  private final int[] hashes = new int[BATCH];
  private long at;

  ReplyReader(Interpreter lua, Fields fields) {
    stack = lua.stack;
    collector = lua.collector;
    this.fields = fields;
  }

  void push(long reply) {
    long bytesBefore = collector.bytesInUse();
    at = reply;
    pushNext();
    collector.noteLiveSince(bytesBefore);
  }

  private void pushNext() {
    int kind = Mem.getByte(at++);
    switch (kind) {
      case '$' -> pushBulk((int) readInteger());
      case ':' -> stack.pushNumber((double) readInteger());
      case '*' -> pushArray((int) readInteger());
      case '+' -> pushLine(fields.ok());
      case '-' -> pushLine(fields.err());
      default -> pushResp3(kind);
    }
  }

  private void pushResp3(int kind) {
    switch (kind) {
      case '_' -> {
        skipLine();
        stack.pushNil();
      }
      case '#' -> {
        stack.pushBoolean(Mem.getByte(at) == 't');
        skipLine();
      }
      case ',' -> {
        stack.pushNumber(Doubles.parseLoosely(at, skipLine()));
        stack.wrap(fields.real());
      }
      case '(' -> pushLine(fields.bigNumber());
      case '%', '~' -> pushCollection((int) readInteger(), kind == '%');
      case '=' -> pushVerbatim((int) readInteger());
      default -> throw new IllegalStateException("a command replied with type " + (char) kind);
    }
  }

  private void pushBulk(int length) {
    if (length < 0) {
      stack.pushBoolean(false);
    } else {
      stack.pushString(at, length);
      at += length + CRLF;
    }
  }

  private void pushArray(int count) {
    if (count < 0) {
      stack.pushBoolean(false);
      return;
    }
    stack.pushTable(count, 0);
    collector.expectStrings(count);
    for (int done = 0; done < count; done += BATCH) {
      pushElements(done, Math.min(BATCH, count - done));
    }
  }

  private void pushElements(int done, int count) {
    if (count == BATCH) {
      prefetchStrings();
    }
    for (int i = 1; i <= count; i++) {
      pushNext();
      stack.setElement(-2, done + i);
    }
  }

  /** Looks ahead over the next batch of an array, as far as it is strings. */
  private void prefetchStrings() {
    long resume = at;
    int count = 0;
    while (count < BATCH && Mem.getByte(at++) == '$') {
      int length = (int) readInteger();
      hashes[count++] = Collector.hash(at, Math.max(0, length));
      at += length < 0 ? 0 : length + CRLF;
    }
    collector.prefetch(hashes, count);
    at = resume;
  }

  private void pushCollection(int count, boolean isMap) {
    stack.pushTable(0, 0);
    for (int i = 0; i < count; i++) {
      pushNext();
      if (isMap) {
        pushNext();
      } else {
        stack.pushBoolean(true);
      }
      stack.set(-3);
    }
    stack.wrap(isMap ? fields.map() : fields.set());
  }

  private void pushVerbatim(int length) {
    stack.pushString(at, FORMAT_LENGTH);
    stack.wrap(fields.format());
    stack.push(Values.STRING, fields.string());
    at += FORMAT_LENGTH + 1;
    pushBulk(length - FORMAT_LENGTH - 1);
    stack.set(-3);
    stack.wrap(fields.verbatim());
  }

  private void pushLine(long field) {
    stack.pushString(at, skipLine());
    stack.wrap(field);
  }

  /** Returns its length, without the line break. */
  private int skipLine() {
    int length = (int) (Mem.indexOf(at, Long.MAX_VALUE, '\r') - at);
    at += length + CRLF;
    return length;
  }

  private long readInteger() {
    boolean negative = Mem.getByte(at) == '-';
    long digit = negative ? at + 1 : at;
    long value = 0;
    for (int c; (c = Mem.getByte(digit)) != '\r'; digit++) {
      value = value * 10 + (c - '0');
    }
    at = digit + CRLF;
    return negative ? -value : value;
  }
}
