package io.holdfast.node.lua;

import io.holdfast.node.memory.Mem;
import java.util.List;

/** The settings of a {@code cjson} module, which it keeps as numbers in a hidden Lua array. */
enum JsonSetting {
  CONVERT_SPARSE(0, "off", "on"),
  SPARSE_RATIO(2, 0, Integer.MAX_VALUE),
  SPARSE_SAFE(10, 0, Integer.MAX_VALUE),
  ENCODE_MAX_DEPTH(JsonSetting.DEEPEST, 1, Integer.MAX_VALUE),
  DECODE_MAX_DEPTH(JsonSetting.DEEPEST, 1, Integer.MAX_VALUE),
  ENCODE_NUMBER_PRECISION(14, 1, 14),
  ENCODE_KEEP_BUFFER(1, "off", "on"),
  ENCODE_INVALID_NUMBERS(0, "off", "on", "null"),
  DECODE_INVALID_NUMBERS(1, "off", "on");

  /** No setting allows deeper nesting, since each level takes some of the thread's stack. */
  static final int DEEPEST = 1000;

  static final List<JsonSetting> ALL = List.of(values());

  private final int initial;
  private final int least;
  private final int most;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> words;

  JsonSetting(int initial, int least, int most) {
    this.initial = initial;
    this.least = least;
    this.most = most;
    words = List.of();
  }

  JsonSetting(int initial, String... words) {
    this.initial = initial;
    this.words = List.of(words);
    least = 0;
    most = words.length - 1;
  }

  static void resetAll(long settings) {
    for (int i = 0; i < ALL.size(); i++) {
      ALL.get(i).set(settings, ALL.get(i).initial);
    }
  }

  int in(long settings) {
    return (int) Mem.getLong(slot(settings));
  }

  /** Takes the argument as the new value unless it is nil, and pushes the value. */
  void configure(long settings, LuaStack stack, int argument) {
    if (!stack.isAbsent(argument)) {
      set(settings, words.isEmpty() ? parseNumber(stack, argument) : parseWord(stack, argument));
    }
    int value = in(settings);
    if (words.isEmpty()) {
      stack.pushNumber(value);
    } else if (value <= 1) {
      stack.pushBoolean(value == 1);
    } else {
      stack.pushString(words.get(value));
    }
  }

  private int parseNumber(LuaStack stack, int argument) {
    int value = (int) Arguments.integer(stack, argument);
    Arguments.require(
        value >= least && value <= most, 1, "expected integer between " + least + " and " + most);
    return value;
  }

  private int parseWord(LuaStack stack, int argument) {
    if (stack.type(argument) == Values.BOOLEAN) {
      return stack.isTrue(argument) ? 1 : 0;
    }
    Arguments.string(stack, argument);
    String word = stack.text(argument);
    Arguments.require(words.contains(word), argument, "invalid option '" + word + "'");
    return words.indexOf(word);
  }

  private void set(long settings, int value) {
    Values.set(slot(settings), Values.POINTER, value);
  }

  @SuppressWarnings("EnumOrdinal") // The array lives no longer than the process.
  private long slot(long settings) {
    return Values.element(settings, ordinal() + 1);
  }
}
