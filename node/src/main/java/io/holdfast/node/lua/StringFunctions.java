package io.holdfast.node.lua;

import static io.holdfast.node.lua.PatternMatcher.NO_MATCH;
import static io.holdfast.node.memory.Mem.getUnsignedByte;

import io.holdfast.node.memory.Mem;

/** The functions of {@code string} that could loop for minutes in C, where no hook runs. */
final class StringFunctions {
  private static final String SPECIALS = "^$*+?.([%-";

  private final Interpreter lua;
  private final LuaStack stack;
  private final Output output;
  private final PatternMatcher matcher;
  private final long lookUp;
  private final int nextMatch;

  StringFunctions(Interpreter lua) {
    this.lua = lua;
    stack = lua.stack;
    output = lua.output;
    matcher = new PatternMatcher(lua.guard);
    lookUp = lua.evaluate("return function(t, key) return t[key] end");
    nextMatch = lua.register(_ -> nextMatch());
  }

  void define() {
    lua.define("find", _ -> search(true));
    lua.define("match", _ -> search(false));
    lua.define("gmatch", _ -> allMatches());
    lua.define("gfind", _ -> allMatches());
    lua.define("gsub", _ -> substitute());
    lua.define("rep", _ -> repeat());
  }

  private int repeat() {
    long string = Arguments.string(stack, 1);
    int length = Values.length(string);
    long total = (long) length * Math.max(0, (int) Arguments.integer(stack, 2));
    long start = output.size();
    long to = output.extend(total);
    Mem.copy(Values.chars(string), to, Math.min(length, total));
    for (long done = length; done < total; done *= 2) {
      Mem.copy(to, to + done, Math.min(done, total - done));
    }
    output.push(stack, start);
    return 1;
  }

  private int search(boolean wantsPositions) {
    long string = Arguments.string(stack, 1);
    long pattern = Values.chars(Arguments.string(stack, 2));
    long chars = Values.chars(string);
    int length = Values.length(string);
    long first = Arguments.integerOr(stack, 3, 1);
    long from = chars + Math.clamp(first < 0 ? first + length : first - 1, 0, length);
    if (wantsPositions && (stack.isTrue(4) || isLiteral(pattern))) {
      return findLiteral(chars, from, chars + length);
    }
    boolean anchored = getUnsignedByte(pattern) == '^';
    for (long at = from; at <= (anchored ? from : chars + length); at++) {
      long end = matcher.matchAt(string, at, anchored ? pattern + 1 : pattern);
      if (end != NO_MATCH && wantsPositions) {
        pushPositions(at - chars, end - chars);
        return 2 + (matcher.hasCaptures() ? matcher.pushCaptures(stack) : 0);
      } else if (end != NO_MATCH) {
        return matcher.pushCaptures(stack);
      }
    }
    stack.pushNil();
    return 1;
  }

  private static boolean isLiteral(long pattern) {
    for (long at = pattern; getUnsignedByte(at) != 0; at++) {
      if (SPECIALS.indexOf(getUnsignedByte(at)) >= 0) {
        return false;
      }
    }
    return true;
  }

  private int findLiteral(long chars, long from, long end) {
    long wanted = stack.chars(2);
    int length = stack.length(2);
    long startsEnd = end - length + 1;
    for (long at = from; at < startsEnd; at++) {
      at = length == 0 ? at : Mem.indexOf(at, startsEnd, Mem.getByte(wanted));
      if (at < 0) {
        break;
      } else if (Mem.equal(at, wanted, length)) {
        pushPositions(at - chars, at - chars + length);
        return 2;
      }
      lua.guard.checkProgress();
    }
    stack.pushNil();
    return 1;
  }

  private void pushPositions(long startOffset, long endOffset) {
    stack.pushNumber((double) (startOffset + 1));
    stack.pushNumber((double) endOffset);
  }

  /** Returns an iterator over the subject, the pattern and the offset to go on from. */
  private int allMatches() {
    Arguments.string(stack, 1);
    Arguments.string(stack, 2);
    stack.setTop(2);
    stack.push(Values.POINTER, 0);
    lua.pushFunction(nextMatch, 3);
    return 1;
  }

  private int nextMatch() {
    long string = Values.pointer(lua.upvalue(1));
    long pattern = Values.chars(Values.pointer(lua.upvalue(2)));
    long chars = Values.chars(string);
    for (long at = chars + Values.pointer(lua.upvalue(3));
        at <= chars + Values.length(string);
        at++) {
      long end = matcher.matchAt(string, at, pattern);
      if (end != NO_MATCH) {
        Values.set(lua.upvalue(3), Values.POINTER, Math.max(end, at + 1) - chars);
        return matcher.pushCaptures(stack);
      }
    }
    return 0;
  }

  private int substitute() {
    long string = Arguments.string(stack, 1);
    long pattern = Values.chars(Arguments.string(stack, 2));
    int most = (int) Arguments.integerOr(stack, 4, Values.length(string) + 1L);
    boolean valid =
        stack.coerceToString(3)
            || stack.type(3) == Values.TABLE
            || stack.type(3) == Values.FUNCTION;
    Arguments.require(valid, 3, "string/function/table expected");
    boolean anchored = getUnsignedByte(pattern) == '^';
    long start = output.size();
    long copied = Values.chars(string);
    long stringEnd = copied + Values.length(string);
    long lastStart = anchored ? copied : stringEnd;
    int count = 0;
    for (long at = copied; at <= lastStart && count < most; ) {
      long end = matcher.matchAt(string, at, anchored ? pattern + 1 : pattern);
      if (end != NO_MATCH) {
        count++;
        output.add(copied, at - copied);
        addReplacement(at, end);
        copied = end;
      }
      at = Math.max(end, at + 1);
    }
    output.add(copied, stringEnd - copied);
    output.push(stack, start);
    stack.pushNumber(count);
    return 2;
  }

  private void addReplacement(long start, long end) {
    if (stack.type(3) == Values.STRING) {
      addTemplate(start, end);
      return;
    }
    if (stack.type(3) == Values.FUNCTION) {
      stack.pushCopy(3);
      lua.call(matcher.pushCaptures(stack), 1);
    } else {
      stack.push(Values.FUNCTION, lookUp);
      stack.pushCopy(3);
      matcher.pushCapture(stack, 0);
      lua.call(2, 1);
    }
    if (!stack.isTrue(-1)) {
      output.add(start, end - start);
    } else if (stack.coerceToString(-1)) {
      output.add(stack.chars(-1), stack.length(-1));
    } else {
      throw new LuaError("invalid replacement value (a " + Values.typeName(stack.type(-1)) + ")");
    }
    stack.pop(1);
  }

  private void addTemplate(long start, long end) {
    long templateEnd = stack.chars(3) + stack.length(3);
    for (long at = stack.chars(3); at < templateEnd; at++) {
      boolean escaped = getUnsignedByte(at) == '%';
      int c = getUnsignedByte(escaped ? ++at : at);
      if (!escaped || c < '0' || c > '9') {
        output.add(c);
      } else if (c == '0') {
        output.add(start, end - start);
      } else {
        matcher.pushCapture(stack, c - '1');
        stack.coerceToString(-1);
        output.add(stack.chars(-1), stack.length(-1));
        stack.pop(1);
      }
    }
  }
}
