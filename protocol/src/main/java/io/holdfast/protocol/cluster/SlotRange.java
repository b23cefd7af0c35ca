package io.holdfast.protocol.cluster;

/** The hash slots from {@code first} to {@code last}, both included. */
public record SlotRange(int first, int last) {
  public static final SlotRange ALL = new SlotRange(0, 16_383);
}
