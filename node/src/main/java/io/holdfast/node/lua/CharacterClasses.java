package io.holdfast.node.lua;

import static io.holdfast.node.memory.Mem.getUnsignedByte;

/** The items of a Lua pattern that stand for one byte: {@code x . %a [^a-z]}, in the C locale. */
final class CharacterClasses {
  private CharacterClasses() {}

  /** Returns the address just past the class that starts at {@code item}. */
  static long end(long item) {
    int first = getUnsignedByte(item);
    if (first == '%') {
      if (getUnsignedByte(item + 1) == 0) {
        throw new LuaError("malformed pattern (ends with '%')");
      }
      return item + 2;
    } else if (first != '[') {
      return item + 1;
    }
    long at = getUnsignedByte(item + 1) == '^' ? item + 2 : item + 1;
    do {
      int c = getUnsignedByte(at);
      if (c == 0) {
        throw new LuaError("malformed pattern (missing ']')");
      }
      at += c == '%' && getUnsignedByte(at + 1) != 0 ? 2 : 1;
    } while (getUnsignedByte(at) != ']');
    return at + 1;
  }

  static boolean contains(long item, long end, int c) {
    int first = getUnsignedByte(item);
    return switch (first) {
      case '.' -> true;
      case '%' -> inEscape(getUnsignedByte(item + 1), c);
      case '[' ->
          getUnsignedByte(item + 1) == '^'
              ? !inSet(item + 2, end - 1, c)
              : inSet(item + 1, end - 1, c);
      default -> first == c;
    };
  }

  private static boolean inSet(long from, long end, int c) {
    for (long at = from; at < end; at++) {
      int member = getUnsignedByte(at);
      boolean found;
      if (member == '%') {
        found = inEscape(getUnsignedByte(++at), c);
      } else if (getUnsignedByte(at + 1) == '-' && at + 2 < end) {
        at += 2;
        found = within(c, member, getUnsignedByte(at));
      } else {
        found = member == c;
      }
      if (found) {
        return true;
      }
    }
    return false;
  }

  private static boolean inEscape(int letter, int c) {
    boolean complement = within(letter, 'A', 'Z');
    boolean alphabetic = within(c | 0x20, 'a', 'z');
    boolean digit = within(c, '0', '9');
    return switch (complement ? letter | 0x20 : letter) {
      case 'a' -> complement != alphabetic;
      case 'c' -> complement != (c < ' ' || c == 0x7f);
      case 'd' -> complement != digit;
      case 'l' -> complement != within(c, 'a', 'z');
      case 'p' -> complement != (within(c, '!', '~') && !alphabetic && !digit);
      case 's' -> complement != (c == ' ' || within(c, '\t', '\r'));
      case 'u' -> complement != within(c, 'A', 'Z');
      case 'w' -> complement != (alphabetic || digit);
      case 'x' -> complement != (digit || within(c | 0x20, 'a', 'f'));
      case 'z' -> complement != (c == 0);
      default -> letter == c;
    };
  }

  private static boolean within(int c, int low, int high) {
    return c >= low && c <= high;
  }
}
