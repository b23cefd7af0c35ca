package io.holdfast.node.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.memory.Mem;
import java.lang.foreign.Arena;

/**
 * Lua 5.1's values as a 64-bit build lays them out ({@code lobject.h}).
 *
 * <pre>
 * slot     | 0 number or pointer | 8 type |                                   16 bytes
 * object   | 0 next | 8 type | 9 colour |                                     begins each below
 * string   | 10 keyword | 12 hash | 16 length | 24 bytes, then a zero |
 * table    | 11 log of node count | 16 metatable | 24 array of slots |
 *          | 32 hash nodes | 40 end of the free nodes | 56 array size |       64 bytes
 * node     | 0 slot of the value | 16 slot of the key | 32 next |             40 bytes
 * closure  | 10 is C | 32 code | 40 upvalue slots, if C |
 * code     | 32 inner functions | 88 their count | 113 parameters | 114 takes ... |
 * </pre>
 */
final class Values {
  static final int NONE = -1;
  static final int NIL = 0;
  static final int BOOLEAN = 1;
  static final int POINTER = 2;
  static final int NUMBER = 3;
  static final int STRING = 4;
  static final int TABLE = 5;
  static final int FUNCTION = 6;
  static final int THREAD = 8;

  static final int SLOT_BYTES = 16;
  static final int COLOUR = 9;
  static final int HASH = 12;
  static final int STRING_HEADER = 24;
  static final int TABLE_BYTES = 64;
  static final int NODE_BYTES = 40;

  private static final int LONGEST_TEXT = 1 << 20;
  private static final int BLACK = 4;
  private static final String[] TYPE_NAMES = {
    "no value",
    "nil",
    "boolean",
    "userdata",
    "number",
    "string",
    "table",
    "function",
    "userdata",
    "thread"
  };

  private Values() {}

  static String typeName(int type) {
    return TYPE_NAMES[type - NONE];
  }

  static int type(long slot) {
    return Mem.getInt(slot + 8);
  }

  static long pointer(long slot) {
    return Mem.getLong(slot);
  }

  static void set(long slot, int type, long bits) {
    Mem.putLong(slot, bits);
    Mem.putInt(slot + 8, type);
  }

  static void copy(long fromSlot, long toSlot) {
    set(toSlot, type(fromSlot), Mem.getLong(fromSlot));
  }

  static long chars(long string) {
    return string + STRING_HEADER;
  }

  static int length(long string) {
    return Mem.getInt(string + 16);
  }

  /** For a message: one char for each byte, cut short so as to spare the Java heap. */
  static String text(long chars, int length) {
    return new String(Mem.toBytes(chars, Math.min(length, LONGEST_TEXT)), ISO_8859_1);
  }

  /** A C string that is never freed. */
  static long constant(String text) {
    return Arena.global().allocateFrom(text).address();
  }

  static void initializeString(long string, int colour, int hash, long chars, int length) {
    Mem.putInt(string + 8, STRING | colour << 8);
    Mem.putInt(string + HASH, hash);
    Mem.putLong(string + 16, length);
    Mem.copy(chars, chars(string), length);
    Mem.putByte(chars(string) + length, 0);
  }

  /** Makes a table of an array and a number of nodes, which is 0 or a power of two, all nil. */
  static void initializeTable(
      long table, int colour, long array, int elements, long nodes, int nodeCount) {
    int log = nodeCount == 0 ? 0 : Integer.numberOfTrailingZeros(nodeCount);
    Mem.putInt(table + 8, TABLE | colour << 8 | log << 24);
    Mem.putLong(table + 16, 0);
    Mem.putLong(table + 24, array);
    Mem.putLong(table + 32, nodes);
    Mem.putLong(table + 40, nodes + (long) nodeCount * NODE_BYTES);
    Mem.putInt(table + 56, elements);
    for (int i = 0; i < elements; i++) {
      set(array + (long) i * SLOT_BYTES, NIL, 0);
    }
    for (int i = 0; i < nodeCount; i++) {
      long node = nodes + (long) i * NODE_BYTES;
      set(node, NIL, 0);
      set(node + SLOT_BYTES, NIL, 0);
      Mem.putLong(node + 2 * SLOT_BYTES, 0);
    }
  }

  /** Gives a new table of one node its field. */
  static void setOnlyField(long table, long name, long valueSlot) {
    copy(valueSlot, hashNodes(table));
    set(hashNodes(table) + SLOT_BYTES, STRING, name);
  }

  /** The slot of the field that a string names, or 0 if the table has no node for it. */
  static long field(long table, long name) {
    int mask = (1 << Mem.getByte(table + 11)) - 1;
    long node = hashNodes(table) + (long) (Mem.getInt(name + HASH) & mask) * NODE_BYTES;
    while (node != 0 && (pointer(node + SLOT_BYTES) != name || type(node + SLOT_BYTES) != STRING)) {
      node = Mem.getLong(node + 2 * SLOT_BYTES);
    }
    return node;
  }

  /** Storing into a black table needs the collector's barrier, which only Lua's API applies. */
  static boolean isBlack(long object) {
    return (Mem.getByte(object + COLOUR) & BLACK) != 0;
  }

  static long metatable(long table) {
    return Mem.getLong(table + 16);
  }

  static int arraySize(long table) {
    return Mem.getInt(table + 56);
  }

  /** The slot of {@code table[position]}, for a position from 1 to the array size. */
  static long element(long table, int position) {
    return Mem.getLong(table + 24) + (position - 1L) * SLOT_BYTES;
  }

  /** Tables that never had a field all share one address here. */
  static long hashNodes(long table) {
    return Mem.getLong(table + 32);
  }

  static boolean isCFunction(long closure) {
    return Mem.getByte(closure + 10) != 0;
  }

  static long upvalue(long cClosure, int number) {
    return cClosure + 40 + (long) number * SLOT_BYTES;
  }

  /** The most named parameters before a {@code ...} in a Lua function or any inside it. */
  static int mostParametersBeforeVararg(long closure) {
    return mostParameters(Mem.getLong(closure + 32));
  }

  private static int mostParameters(long code) {
    int most = Mem.getByte(code + 114) == 0 ? 0 : Mem.getUnsignedByte(code + 113);
    for (int i = 0; i < Mem.getInt(code + 88); i++) {
      most = Math.max(most, mostParameters(Mem.getLong(Mem.getLong(code + 32) + 8L * i)));
    }
    return most;
  }
}
