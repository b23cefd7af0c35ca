package io.holdfast.node.memory;

/**
 * The spans that one large value has to itself. A partition's other spans mix many values, so a
 * value that goes to another partition must be copied out of them; its annex goes as it is. That
 * bounds the cost of RENAME by {@link #THRESHOLD}, for under a span of waste in each size class.
 */
final class Annex {
  /** A value gets an annex for its further blocks once it holds this many bytes. */
  static final long THRESHOLD = 4 << 20;

  final Slabs slabs;

  /** Every block with this handle or a higher one is here. */
  final int firstHandle;

  /** The number of the value. The one in a block here may be from an earlier partition. */
  int value;

  Annex(Slabs slabs, int firstHandle) {
    this.slabs = slabs;
    this.firstHandle = firstHandle;
  }
}
