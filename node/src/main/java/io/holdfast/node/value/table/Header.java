package io.holdfast.node.value.table;

import io.holdfast.node.memory.Blocks;

/**
 * The layout of a table's root block.
 *
 * <pre>
 * | 0 members | 8 newest page | 12 its capacity | 16 the owner's word | 24 depth | 28 directory
 * </pre>
 */
final class Header {
  static final int SIZE = 0;
  static final int NEWEST_PAGE = 8;
  static final int NEWEST_PAGE_CAPACITY = 12;
  static final int OWNERS_WORD = 16;
  static final int DEPTH = 24;
  static final int DIRECTORY = 28;

  private Header() {}

  static long of(Blocks blocks) {
    return blocks.address(Blocks.ROOT);
  }
}
