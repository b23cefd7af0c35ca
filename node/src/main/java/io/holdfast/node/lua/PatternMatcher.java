package io.holdfast.node.lua;

import static io.holdfast.node.memory.Mem.getUnsignedByte;

import io.holdfast.node.memory.Mem;

/**
 * Matches Lua 5.1's patterns (reference manual, 5.4.1) by backtracking.
 *
 * <p>Lua's own matcher can run for years without a hook, and recurses until the process dies. This
 * one answers to the guard and has a depth limit. Positions are addresses; a pattern, like any Lua
 * string, ends in a zero byte.
 */
final class PatternMatcher {
  static final long NO_MATCH = 0;

  private static final int MAX_CAPTURES = 32;
  private static final int MAX_DEPTH = 1000;
  private static final long OPEN = -1;
  private static final long POSITION = -2;

  private final ScriptGuard guard;
  private final long[] starts = new long[MAX_CAPTURES];
  private final long[] lengths = new long[MAX_CAPTURES];
  private int captures;
  private long subject;
  private long subjectEnd;
  private long matchStart;
  private long matchEnd;

  PatternMatcher(ScriptGuard guard) {
    this.guard = guard;
  }

  /** Returns where a match that starts exactly at {@code at} ends, or {@link #NO_MATCH}. */
  long matchAt(long string, long at, long pattern) {
    subject = Values.chars(string);
    subjectEnd = subject + Values.length(string);
    captures = 0;
    matchStart = at;
    matchEnd = match(at, pattern, 0);
    return matchEnd;
  }

  boolean hasCaptures() {
    return captures > 0;
  }

  /** Pushes the last match's captures, or the whole match if it has none, and returns how many. */
  int pushCaptures(LuaStack stack) {
    int count = Math.max(1, captures);
    for (int i = 0; i < count; i++) {
      pushCapture(stack, i);
    }
    return count;
  }

  void pushCapture(LuaStack stack, int index) {
    if (index >= captures) {
      if (index != 0) {
        throw new LuaError("invalid capture index");
      }
      stack.pushString(matchStart, matchEnd - matchStart);
    } else if (lengths[index] == OPEN) {
      throw new LuaError("unfinished capture");
    } else if (lengths[index] == POSITION) {
      stack.pushNumber((double) (starts[index] - subject + 1));
    } else {
      stack.pushString(starts[index], lengths[index]);
    }
  }

  private long match(long from, long pattern, int depth) {
    if (depth > MAX_DEPTH) {
      throw new LuaError("pattern too complex");
    }
    long at = from;
    for (long item = pattern; at != NO_MATCH; ) {
      guard.checkProgress();
      int first = getUnsignedByte(item);
      if (first == 0) {
        return at;
      }
      int second = getUnsignedByte(item + 1);
      if (first == '(') {
        return second == ')'
            ? open(at, item + 2, POSITION, depth)
            : open(at, item + 1, OPEN, depth);
      } else if (first == ')') {
        return close(at, item + 1, depth);
      } else if (first == '$' && second == 0) {
        return at == subjectEnd ? at : NO_MATCH;
      } else if (first == '%' && second == 'b') {
        at = balanced(at, item + 2);
        item += 4;
      } else if (first == '%' && second == 'f') {
        at = frontier(at, item + 2);
        item = CharacterClasses.end(item + 2);
      } else if (first == '%' && second >= '0' && second <= '9') {
        at = repeatCapture(at, second - '1');
        item += 2;
      } else {
        long end = CharacterClasses.end(item);
        int quantifier = getUnsignedByte(end);
        if (quantifier == '*' || quantifier == '+' || quantifier == '?') {
          return longest(at, item, end, quantifier, depth);
        } else if (quantifier == '-') {
          return shortest(at, item, end, depth);
        }
        at = accepts(at, item, end) ? at + 1 : NO_MATCH;
        item = end;
      }
    }
    return NO_MATCH;
  }

  private boolean accepts(long at, long item, long itemEnd) {
    return at < subjectEnd && CharacterClasses.contains(item, itemEnd, getUnsignedByte(at));
  }

  private long longest(long from, long item, long itemEnd, int quantifier, int depth) {
    long most = quantifier == '?' ? from + 1 : subjectEnd;
    long at = from;
    while (at < most && accepts(at, item, itemEnd)) {
      guard.checkProgress();
      at++;
    }
    for (long least = quantifier == '+' ? from + 1 : from; at >= least; at--) {
      long end = match(at, itemEnd + 1, depth + 1);
      if (end != NO_MATCH) {
        return end;
      }
    }
    return NO_MATCH;
  }

  private long shortest(long from, long item, long itemEnd, int depth) {
    for (long at = from; ; at++) {
      long end = match(at, itemEnd + 1, depth + 1);
      if (end != NO_MATCH || !accepts(at, item, itemEnd)) {
        return end;
      }
    }
  }

  private long open(long at, long rest, long kind, int depth) {
    if (captures == MAX_CAPTURES) {
      throw new LuaError("too many captures");
    }
    starts[captures] = at;
    lengths[captures++] = kind;
    long end = match(at, rest, depth + 1);
    if (end == NO_MATCH) {
      captures--;
    }
    return end;
  }

  private long close(long at, long rest, int depth) {
    int index = captures - 1;
    while (index >= 0 && lengths[index] != OPEN) {
      index--;
    }
    if (index < 0) {
      throw new LuaError("invalid pattern capture");
    }
    lengths[index] = at - starts[index];
    long end = match(at, rest, depth + 1);
    if (end == NO_MATCH) {
      lengths[index] = OPEN;
    }
    return end;
  }

  private long repeatCapture(long at, int index) {
    if (index < 0 || index >= captures || lengths[index] == OPEN) {
      throw new LuaError("invalid capture index");
    }
    long length = lengths[index];
    boolean fits = length >= 0 && length <= subjectEnd - at;
    return fits && Mem.equal(starts[index], at, (int) length) ? at + length : NO_MATCH;
  }

  private long balanced(long from, long pair) {
    if (getUnsignedByte(pair) == 0 || getUnsignedByte(pair + 1) == 0) {
      throw new LuaError("unbalanced pattern");
    }
    int opener = getUnsignedByte(pair);
    int closer = getUnsignedByte(pair + 1);
    if (getUnsignedByte(from) != opener) {
      return NO_MATCH;
    }
    int unclosed = 1;
    for (long at = from + 1; at < subjectEnd; at++) {
      int c = getUnsignedByte(at);
      unclosed += c == closer ? -1 : c == opener ? 1 : 0;
      if (unclosed == 0) {
        return at + 1;
      }
    }
    return NO_MATCH;
  }

  @SuppressWarnings("OrphanedFormatString") // It is a Lua pattern.
  private long frontier(long at, long set) {
    if (getUnsignedByte(set) != '[') {
      throw new LuaError("missing '[' after '%f' in pattern");
    }
    long end = CharacterClasses.end(set);
    int before = at == subject ? 0 : getUnsignedByte(at - 1);
    boolean enters =
        !CharacterClasses.contains(set, end, before)
            && CharacterClasses.contains(set, end, getUnsignedByte(at));
    return enters ? at : NO_MATCH;
  }
}
