package io.holdfast.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Redis's glob patterns: {@code *}, {@code ?}, {@code [a-z]}, {@code [^a]} and backslash escapes.
 *
 * <p>Only the last star is ever backtracked to, so a match costs at most pattern length times text
 * length, whatever the pattern.
 */
public final class Glob {
  private static final int MISMATCH = -1;

  private final byte[] pattern;

  public Glob(byte[] pattern) {
    this.pattern = pattern.clone();
  }

  public Glob(String pattern) {
    this(pattern.getBytes(UTF_8));
  }

  public boolean matches(String text) {
    return matches(text.getBytes(UTF_8));
  }

  public boolean matches(byte[] text) {
    int at = 0;
    int afterStar = MISMATCH;
    int starEnd = 0;
    for (int i = 0; i < text.length; ) {
      if (at < pattern.length && pattern[at] == '*') {
        afterStar = ++at;
        starEnd = i;
        continue;
      }
      at = at < pattern.length ? matchOne(at, text[i++]) : MISMATCH;
      if (at == MISMATCH) {
        if (afterStar == MISMATCH) {
          return false;
        }
        at = afterStar;
        i = ++starEnd;
      }
    }
    while (at < pattern.length && pattern[at] == '*') {
      at++;
    }
    return at == pattern.length;
  }

  /** Returns where the pattern goes on if its element at {@code at} accepts {@code c}. */
  private int matchOne(int at, byte c) {
    if (pattern[at] == '?') {
      return at + 1;
    }
    if (pattern[at] == '[') {
      return matchClass(at + 1, c);
    }
    int literal = pattern[at] == '\\' && at + 1 < pattern.length ? at + 1 : at;
    return pattern[literal] == c ? literal + 1 : MISMATCH;
  }

  private int matchClass(int start, byte c) {
    boolean negated = start < pattern.length && pattern[start] == '^';
    boolean found = false;
    int at = negated ? start + 1 : start;
    for (; at < pattern.length && pattern[at] != ']'; at++) {
      if (pattern[at] == '\\' && at + 1 < pattern.length) {
        found |= pattern[++at] == c;
      } else if (at + 2 < pattern.length && pattern[at + 1] == '-') {
        byte from = pattern[at];
        byte to = pattern[at + 2];
        found |= c >= Math.min(from, to) && c <= Math.max(from, to);
        at += 2;
      } else {
        found |= pattern[at] == c;
      }
    }
    return found == negated ? MISMATCH : Math.min(at + 1, pattern.length);
  }
}
