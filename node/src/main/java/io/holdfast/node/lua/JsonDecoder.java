package io.holdfast.node.lua;

import static io.holdfast.node.memory.Mem.getUnsignedByte;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.node.memory.Mem;
import java.util.HexFormat;

/**
 * {@code cjson.decode}, with its leniency and its messages, which scripts see. It reads the Lua
 * string in place, and stops at the zero byte that ends it.
 */
final class JsonDecoder {
  static final String ESCAPED = "\"\\/\b\t\n\f\r";
  static final String ESCAPE_LETTERS = "\"\\/btnfr";

  /** Reading one of the four that are values also pushes it. */
  private enum Token {
    T_OBJ_BEGIN,
    T_OBJ_END,
    T_ARR_BEGIN,
    T_ARR_END,
    T_COLON,
    T_COMMA,
    T_END,
    T_STRING,
    T_NUMBER,
    T_BOOLEAN,
    T_NULL
  }

  private final LuaStack stack;
  private final Output output;
  private final long numberEnd;
  private long settings;
  private long text;
  private long at;
  private long tokenStart;
  private String expected = "";

  JsonDecoder(Interpreter lua) {
    stack = lua.stack;
    output = lua.output;
    numberEnd = lua.scratch(Long.BYTES);
  }

  int decode(long settings) {
    this.settings = settings;
    at = text = Values.chars(Arguments.string(stack, 1));
    if (stack.length(1) >= 2 && (getUnsignedByte(at) == 0 || getUnsignedByte(at + 1) == 0)) {
      throw new LuaError("JSON parser does not support UTF-16 or UTF-32");
    }
    finishValue(next("value"), 0);
    require(next("the end"), Token.T_END);
    return 1;
  }

  private void finishValue(Token first, int depth) {
    switch (first) {
      case T_STRING, T_NUMBER, T_BOOLEAN, T_NULL -> {}
      case T_OBJ_BEGIN -> pushObject(deeper(depth));
      case T_ARR_BEGIN -> pushArray(deeper(depth));
      default -> throw unexpected(first.name(), tokenStart);
    }
  }

  private int deeper(int depth) {
    if (depth >= Math.min(JsonSetting.DEEPEST, JsonSetting.DECODE_MAX_DEPTH.in(settings))) {
      throw new LuaError(
          "Found too many nested data structures ("
              + (depth + 1)
              + ") at character "
              + (at - text));
    }
    return depth + 1;
  }

  private void pushObject(int depth) {
    stack.pushTable(0, 0);
    Token token = next("object key string");
    if (token == Token.T_OBJ_END) {
      return;
    }
    while (true) {
      require(token, Token.T_STRING);
      require(next("colon"), Token.T_COLON);
      finishValue(next("value"), depth);
      stack.set(-3);
      if (ends("comma or object end", Token.T_OBJ_END)) {
        return;
      }
      token = next("object key string");
    }
  }

  private void pushArray(int depth) {
    stack.pushTable(0, 0);
    Token token = next("value");
    if (token == Token.T_ARR_END) {
      return;
    }
    for (int position = 1; ; position++) {
      finishValue(token, depth);
      stack.setElement(-2, position);
      if (ends("comma or array end", Token.T_ARR_END)) {
        return;
      }
      token = next("value");
    }
  }

  private boolean ends(String description, Token closer) {
    Token token = next(description);
    if (token != closer) {
      require(token, Token.T_COMMA);
    }
    return token == closer;
  }

  private void require(Token found, Token wanted) {
    if (found != wanted) {
      throw unexpected(found.name(), tokenStart);
    }
  }

  private Token next(String description) {
    expected = description;
    int c;
    do {
      tokenStart = at++;
      c = getUnsignedByte(tokenStart);
    } while (c == ' ' || c == '\t' || c == '\n' || c == '\r');
    return switch (c) {
      case '{' -> Token.T_OBJ_BEGIN;
      case '}' -> Token.T_OBJ_END;
      case '[' -> Token.T_ARR_BEGIN;
      case ']' -> Token.T_ARR_END;
      case ':' -> Token.T_COLON;
      case ',' -> Token.T_COMMA;
      case 0 -> Token.T_END;
      case '"' -> pushString();
      default -> pushWordOrNumber(c);
    };
  }

  private Token pushWordOrNumber(int first) {
    at = tokenStart;
    if (skip("true") || skip("false")) {
      stack.pushBoolean(first == 't');
      return Token.T_BOOLEAN;
    } else if (skip("null")) {
      stack.push(Values.POINTER, 0);
      return Token.T_NULL;
    }
    boolean looksNumeric = first == '-' || isDigit(first);
    boolean beyondJson = isNumberBeyondJson(first == '-' ? at + 1 : at) || first == '+';
    if (beyondJson ? JsonSetting.DECODE_INVALID_NUMBERS.in(settings) == 0 : !looksNumeric) {
      throw unexpected(looksNumeric ? "invalid number" : "invalid token", at);
    }
    stack.pushNumber(LuaApi.parseDouble(at, numberEnd));
    at = Mem.getLong(numberEnd);
    if (at == tokenStart) {
      throw unexpected("invalid number", at);
    }
    return Token.T_NUMBER;
  }

  /** Hexadecimal, a leading zero, infinity or NaN. */
  private static boolean isNumberBeyondJson(long from) {
    if (getUnsignedByte(from) == '0') {
      return isDigit(getUnsignedByte(from + 1)) || startsWith(from + 1, "x", 0x20);
    }
    return startsWith(from, "inf", 0x20) || startsWith(from, "nan", 0x20);
  }

  private boolean skip(String word) {
    boolean found = startsWith(at, word, 0);
    at += found ? word.length() : 0;
    return found;
  }

  private static boolean startsWith(long from, String word, int caseBit) {
    for (int i = 0; i < word.length(); i++) {
      if ((getUnsignedByte(from + i) | caseBit) != word.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isDigit(int c) {
    return c >= '0' && c <= '9';
  }

  private Token pushString() {
    long start = output.size();
    long copied = at;
    for (int c; (c = getUnsignedByte(at)) != '"'; ) {
      if (c == 0) {
        throw unexpected("unexpected end of string", at);
      } else if (c == '\\') {
        output.add(copied, at - copied);
        addEscape();
        copied = at;
      } else {
        at++;
      }
    }
    output.add(copied, at++ - copied);
    output.push(stack, start);
    return Token.T_STRING;
  }

  private void addEscape() {
    int known = ESCAPE_LETTERS.indexOf(getUnsignedByte(at + 1));
    if (known >= 0) {
      output.add(ESCAPED.charAt(known));
      at += 2;
      return;
    } else if (getUnsignedByte(at + 1) != 'u') {
      throw unexpected("invalid escape code", at);
    }
    int codePoint = codeUnit(at);
    if (Character.isSurrogate((char) codePoint)) {
      int low = Character.isHighSurrogate((char) codePoint) ? codeUnit(at + 6) : -1;
      boolean paired = Character.isLowSurrogate((char) low);
      codePoint = paired ? Character.toCodePoint((char) codePoint, (char) low) : -1;
    }
    if (codePoint < 0) {
      throw unexpected("invalid unicode escape code", at);
    }
    for (byte b : Character.toString(codePoint).getBytes(UTF_8)) {
      output.add(b);
    }
    at += 6L * Character.charCount(codePoint);
  }

  /** The value of a six-byte Unicode escape, or -1. */
  private static int codeUnit(long escape) {
    if (!startsWith(escape, "\\u", 0)) {
      return -1;
    }
    int value = 0;
    for (long digit = escape + 2; digit < escape + 6; digit++) {
      if (!HexFormat.isHexDigit(getUnsignedByte(digit))) {
        return -1;
      }
      value = value << 4 | HexFormat.fromHexDigit(getUnsignedByte(digit));
    }
    return value;
  }

  private LuaError unexpected(String found, long where) {
    return new LuaError(
        "Expected " + expected + " but found " + found + " at character " + (where - text + 1));
  }
}
