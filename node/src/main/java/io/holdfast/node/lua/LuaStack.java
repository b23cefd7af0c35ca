package io.holdfast.node.lua;

import static io.holdfast.node.lua.Values.SLOT_BYTES;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.memory.Mem;
import java.lang.foreign.Arena;

/**
 * The running function's stack, read and written in place. As in Lua's C API, index 1 is the first
 * argument and -1 the top. Table access is raw: no metamethod runs, so Lua raises no error.
 */
final class LuaStack {
  private final Collector collector;
  private final ScriptGuard guard;
  private final long noHashNodes;
  private long thread;

  LuaStack(long thread, Collector collector, ScriptGuard guard) {
    this.thread = thread;
    this.collector = collector;
    this.guard = guard;
    LuaApi.createTable(thread, 0, 0);
    noHashNodes = Values.hashNodes(pointer(-1));
    pop(1);
  }

  long thread() {
    return thread;
  }

  void switchTo(long thread) {
    this.thread = thread;
  }

  int top() {
    return Threads.height(thread);
  }

  void setTop(int count) {
    while (top() < count) {
      pushNil();
    }
    Threads.setTop(thread, slot(count + 1));
  }

  void pop(int count) {
    Threads.setTop(thread, Threads.top(thread) - (long) count * SLOT_BYTES);
  }

  /** The address of a slot, good until the next push. */
  long slot(int index) {
    return index > 0
        ? Threads.base(thread) + (index - 1L) * SLOT_BYTES
        : Threads.top(thread) + (long) index * SLOT_BYTES;
  }

  int type(int index) {
    long slot = slot(index);
    return slot < Threads.top(thread) ? Values.type(slot) : Values.NONE;
  }

  boolean isAbsent(int index) {
    return type(index) <= Values.NIL;
  }

  boolean isTrue(int index) {
    int type = type(index);
    return type == Values.BOOLEAN ? Mem.getInt(slot(index)) != 0 : type > Values.NIL;
  }

  double number(int index) {
    return Mem.getDouble(slot(index));
  }

  /** The object that a string, table, function or thread refers to. */
  long pointer(int index) {
    return Mem.getLong(slot(index));
  }

  long chars(int index) {
    return Values.chars(pointer(index));
  }

  int length(int index) {
    return Values.length(pointer(index));
  }

  String text(int index) {
    return Values.text(chars(index), length(index));
  }

  /** Turns a number into a string in place, and tells whether there is a string there now. */
  boolean coerceToString(int index) {
    if (type(index) == Values.NUMBER) {
      long held = collector.hold();
      LuaApi.convertToString(thread, index, 0);
      collector.release(held);
    }
    return type(index) == Values.STRING;
  }

  void reserve(int slots) {
    if (Threads.top(thread) + (long) slots * SLOT_BYTES > Threads.limit(thread)
        && LuaApi.checkStack(thread, slots) == 0) {
      throw new LuaError("stack overflow");
    }
  }

  void push(int type, long bits) {
    reserve(1);
    long top = Threads.top(thread);
    Values.set(top, type, bits);
    Threads.setTop(thread, top + SLOT_BYTES);
  }

  void pushFrom(long slot) {
    push(Values.type(slot), Mem.getLong(slot));
  }

  void pushCopy(int index) {
    pushFrom(slot(index));
  }

  void pushNil() {
    push(Values.NIL, 0);
  }

  void pushBoolean(boolean value) {
    push(Values.BOOLEAN, value ? 1 : 0);
  }

  void pushNumber(double value) {
    push(Values.NUMBER, Double.doubleToRawLongBits(value));
  }

  void pushString(long chars, long length) {
    guard.checkGrowth(length);
    push(Values.STRING, collector.intern(chars, (int) length));
  }

  void pushString(String text) {
    guard.checkGrowth(text.length());
    pushUnmetered(text);
  }

  /** For the message of an error, which must not fail in turn. */
  void pushUnmetered(String text) {
    try (Arena arena = Arena.ofConfined()) {
      long chars = arena.allocateFrom(text, ISO_8859_1).address();
      push(Values.STRING, collector.intern(chars, text.length()));
    }
  }

  void pushTable(int elements, int fields) {
    guard.checkGrowth((long) elements * SLOT_BYTES);
    push(Values.TABLE, collector.newTable(elements, fields, noHashNodes));
  }

  /** Replaces the upvalues on top with a function that closes over them. */
  void pushCFunction(long code, int upvalues) {
    guard.checkGrowth(0);
    reserve(1);
    long held = collector.hold();
    LuaApi.pushClosure(thread, code, upvalues);
    collector.release(held);
  }

  /** Moves the top value down to {@code index}, shifting the rest up. */
  void insert(int index) {
    long to = slot(index);
    int type = type(-1);
    long bits = pointer(-1);
    for (long slot = slot(-1); slot > to; slot -= SLOT_BYTES) {
      Values.copy(slot - SLOT_BYTES, slot);
    }
    Values.set(to, type, bits);
  }

  /** Pops the top value into {@code index}. */
  void replace(int index) {
    Values.copy(slot(-1), slot(index));
    pop(1);
  }

  boolean hasHashPart(long table) {
    return Values.hashNodes(table) != noHashNodes;
  }

  /** Pushes {@code table[position]}. */
  void pushElement(int table, int position) {
    if (position >= 1 && position <= Values.arraySize(pointer(table))) {
      pushFrom(Values.element(pointer(table), position));
    } else {
      reserve(1);
      LuaApi.rawGetElement(thread, table, position);
    }
  }

  /** Pops a value into {@code table[position]}. */
  void setElement(int table, int position) {
    long object = pointer(table);
    if (position >= 1 && position <= Values.arraySize(object) && !Values.isBlack(object)) {
      Values.copy(slot(-1), Values.element(object, position));
      pop(1);
    } else {
      guard.checkGrowth(0);
      LuaApi.rawSetElement(thread, table, position);
    }
  }

  /** Replaces the key on top with its value in the table, and returns that value's type. */
  int get(int table) {
    LuaApi.rawGet(thread, table);
    return type(-1);
  }

  /** Pushes a field of the table at a positive index and returns true, if it has this type. */
  boolean pushField(int table, long name, int type) {
    push(Values.STRING, name);
    boolean found = get(table) == type;
    pop(found ? 0 : 1);
    return found;
  }

  /** Replaces the value on top with a table that holds it in this one field. */
  void wrap(long name) {
    pushTable(0, 1);
    Values.setOnlyField(pointer(-1), name, slot(-2));
    replace(-2);
  }

  /** Pops a key and, from above it, a value, and stores them in the table. */
  void set(int table) {
    int key = type(-2);
    if (key == Values.NIL || (key == Values.NUMBER && Double.isNaN(number(-2)))) {
      pushString(key == Values.NIL ? "table index is nil" : "table index is NaN");
      throw LuaError.valueOnTop();
    }
    guard.checkGrowth(0);
    LuaApi.rawSet(thread, table);
  }

  /** Pops a value into a field of the table just below it. */
  void setField(String name) {
    pushString(name);
    insert(-2);
    set(-3);
  }

  void setField(String name, String value) {
    pushString(value);
    setField(name);
  }

  void setField(String name, int value) {
    pushNumber(value);
    setField(name);
  }

  /** Replaces the key on top with the next key and its value, or pops it at the table's end. */
  boolean next(int table) {
    guard.checkProgress();
    reserve(1);
    return LuaApi.next(thread, table) != 0;
  }
}
