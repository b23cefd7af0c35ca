package io.holdfast.node.store;

import io.holdfast.node.memory.BlockHeap;
import io.holdfast.node.memory.Hash;
import io.holdfast.node.memory.Mem;

/**
 * The layout of one key and its value in a chunk. A small item spends four bytes on itself.
 *
 * <pre>
 * | 0 form | 1 stamp | 2 key length | 3 value length |   always
 * | value length: 2 | key length: 2 |                    if either is 255 or more
 * | expiry, epoch ms: 8 |                                if it expires
 * | extension: 12 |                                      if it is extended
 * | key | value |
 *
 * form:                     | hits: 2 bits | extended | expires | external | type code: 3 bits |
 * a string's extension:     | memcached's flags: 4 | token: 8 |
 * a collection's extension: | type: 4 | element expiry, epoch ms or 0: 8 |
 * </pre>
 *
 * In the long form byte 2 is 255 and byte 3 is the top of the key's length. The value of an
 * external item is eight bytes: the number of its blocks, and the length of a string.
 *
 * <p>Type codes start at 3; the lower ones mark free chunks, blocks and overflow lists. So only the
 * first five types have a code of their own. Any later type is always extended, and so is a
 * collection with elements that expire.
 */
final class Item {
  static final int LONGEST_INLINE = 0xffff;
  static final int EXTERNAL_VALUE_BYTES = 8;
  static final int MOST_HITS = 3;

  static final int EXTERNAL = 1 << 3;
  static final int EXPIRES = 1 << 4;
  static final int EXTENDED = 1 << 5;

  private static final int TYPE_MASK = 7;
  private static final int FIRST_TYPE = Math.max(BlockHeap.CHUNK_MARK, Overflow.CHUNK_MARK) + 1;
  private static final int HITS_SHIFT = 6;
  private static final int SHAPE_MASK = (1 << HITS_SHIFT) - 1;
  private static final int LONG_FORM = 0xff;
  private static final int EXTENSION_BYTES = Integer.BYTES + Long.BYTES;
  private static final Type[] TYPES = Type.values();
  private static final int STRING_CODE = FIRST_TYPE;

  static {
    require(Type.STRING.ordinal() == 0, "strings have the first type code");
    require(FIRST_TYPE + Type.ZSET.ordinal() <= TYPE_MASK, "the common types have codes");
    require(
        TYPE_MASK + EXTERNAL + EXPIRES + EXTENDED == SHAPE_MASK
            && (TYPE_MASK | EXTERNAL | EXPIRES | EXTENDED) == SHAPE_MASK,
        "the parts of a shape fill it and do not overlap");
    require((MOST_HITS << HITS_SHIFT | SHAPE_MASK) == 0xff, "the form is one byte");
    require(Entry.LONGEST_PACKED_STRING <= LONGEST_INLINE, "a packed string's length fits");
    require(Store.LONGEST_KEY < 1 << 24, "a key's length fits");
  }

  private Item() {}

  static boolean isItem(long chunk) {
    return (Mem.getByte(chunk) & TYPE_MASK) >= FIRST_TYPE;
  }

  /** A shape is the form without the hits: a type's code, or-ed with the optional fields. */
  static int shapeOf(Type type) {
    return Math.min(type.ordinal() + FIRST_TYPE, TYPE_MASK);
  }

  /** What a collection's extension starts with, or 0 if it needs none. */
  static int typeTag(Type type, long elementExpiry) {
    return type.ordinal() + FIRST_TYPE > TYPE_MASK || elementExpiry != 0 ? type.ordinal() : 0;
  }

  static int shape(long item) {
    return Mem.getByte(item) & SHAPE_MASK;
  }

  static boolean isPackedString(int shape) {
    return (shape & (TYPE_MASK | EXTERNAL)) == STRING_CODE;
  }

  static int sizeFor(int shape, int keyLength, int valueLength) {
    return (isShort(keyLength, valueLength) ? 4 : 8) + fieldBytes(shape) + keyLength + valueLength;
  }

  static int size(long item) {
    return (int) (key(item) - item) + keyLength(item) + valueLength(item);
  }

  /** Writes the header. {@code use} is the hits and stamp, as {@link #use} gives them. */
  static void format(long item, int shape, int use, int keyLength, int valueLength) {
    if (isShort(keyLength, valueLength)) {
      Mem.putInt(item, shape | use | keyLength << 16 | valueLength << 24);
    } else {
      Mem.putInt(item, shape | use | LONG_FORM << 16 | keyLength >>> 16 << 24);
      Mem.putInt(item + 4, valueLength | keyLength << 16);
    }
  }

  static Type type(long item) {
    int form = Mem.getByte(item);
    return TYPES[isExtendedCollection(form) ? tag(item) : (form & TYPE_MASK) - FIRST_TYPE];
  }

  static boolean has(long item, int field) {
    return (Mem.getByte(item) & field) != 0;
  }

  static long key(long item) {
    return fields(item) + fieldBytes(Mem.getByte(item));
  }

  static int keyLength(long item) {
    int length = Mem.getUnsignedByte(item + 2);
    return length != LONG_FORM
        ? length
        : Mem.getUnsignedByte(item + 3) << 16 | Mem.getUnsignedShort(item + 6);
  }

  static boolean hasKey(long item, long key, int length) {
    return keyLength(item) == length && Mem.equal(key(item), key, length);
  }

  static long hash(long item) {
    return Hash.of(key(item), keyLength(item));
  }

  static long value(long item) {
    return key(item) + keyLength(item);
  }

  static int valueLength(long item) {
    return isLong(item) ? Mem.getUnsignedShort(item + 4) : Mem.getUnsignedByte(item + 3);
  }

  static int blocksNumber(long item) {
    return Mem.getInt(value(item));
  }

  static int externalLength(long item) {
    return Mem.getInt(value(item) + 4);
  }

  static void setExternal(long item, int blocksNumber, int length) {
    Mem.putInt(value(item), blocksNumber);
    Mem.putInt(value(item) + 4, length);
  }

  static long expiry(long item) {
    return has(item, EXPIRES) ? Mem.getLong(fields(item)) : Entry.NEVER;
  }

  static boolean isExpired(long item, long now) {
    return has(item, EXPIRES) && Mem.getLong(fields(item)) < now;
  }

  static void setExpiry(long item, long time) {
    Mem.putLong(fields(item), time);
  }

  static boolean hasAttributes(long item) {
    return (Mem.getByte(item) & (EXTENDED | TYPE_MASK)) == (EXTENDED | STRING_CODE);
  }

  static int flags(long item) {
    return hasAttributes(item) ? tag(item) : 0;
  }

  static long token(long item) {
    return hasAttributes(item) ? word(item) : 0;
  }

  static boolean isPlaceholder(long item) {
    return (token(item) & Entry.PLACEHOLDER) != 0;
  }

  /** 0 if no element expires. */
  static long elementExpiry(long item) {
    return isExtendedCollection(Mem.getByte(item)) ? word(item) : 0;
  }

  static boolean hasDueElements(long item, long now) {
    return isExtendedCollection(Mem.getByte(item)) && word(item) != 0 && word(item) < now;
  }

  /** The first part of the extension, or 0. */
  static int tag(long item) {
    return has(item, EXTENDED) ? Mem.getInt(key(item) - EXTENSION_BYTES) : 0;
  }

  /** The second part of the extension, or 0. */
  static long word(long item) {
    return has(item, EXTENDED) ? Mem.getLong(key(item) - Long.BYTES) : 0;
  }

  static void setExtension(long item, int tag, long word) {
    Mem.putInt(key(item) - EXTENSION_BYTES, tag);
    Mem.putLong(key(item) - Long.BYTES, word);
  }

  static int use(long item) {
    return Mem.getUnsignedShort(item) & ~SHAPE_MASK;
  }

  static int use(int hits, int stamp) {
    return hits << HITS_SHIFT | (stamp & 0xff) << 8;
  }

  static void setUse(long item, int use) {
    Mem.putShort(item, shape(item) | use);
  }

  static int hits(long item) {
    return Mem.getUnsignedByte(item) >>> HITS_SHIFT;
  }

  static int stamp(long item) {
    return Mem.getUnsignedByte(item + 1);
  }

  private static long fields(long item) {
    return item + (isLong(item) ? 8 : 4);
  }

  private static int fieldBytes(int shape) {
    return ((shape & EXPIRES) != 0 ? Long.BYTES : 0)
        + ((shape & EXTENDED) != 0 ? EXTENSION_BYTES : 0);
  }

  private static boolean isExtendedCollection(int form) {
    return (form & (EXTENDED | TYPE_MASK)) > (EXTENDED | STRING_CODE);
  }

  private static void require(boolean holds, String rule) {
    if (!holds) {
      throw new IllegalStateException("an item's layout breaks the rule that " + rule);
    }
  }

  private static boolean isLong(long item) {
    return Mem.getUnsignedByte(item + 2) == LONG_FORM;
  }

  private static boolean isShort(int keyLength, int valueLength) {
    return keyLength < LONG_FORM && valueLength < LONG_FORM;
  }
}
