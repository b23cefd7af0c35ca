package io.holdfast.node.forward;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.command.Reply;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;

/**
 * A command such as MGET, in one part for each slot. A part for each shard would be cheaper, but
 * could not go again as it is when a slot has moved.
 */
final class KeyJoin extends Join {
  private final Request[] partOfKey;

  KeyJoin(Forwarder forwarder, Request whole, Args args) {
    super(forwarder, whole);
    int step = whole.command().keys().step();
    partOfKey = new Request[(args.count() - 2) / step + 1];
    IntObjectMap<Request> bySlot = new IntObjectHashMap<>();
    for (int key = 0; key < partOfKey.length; key++) {
      int first = 1 + key * step;
      int slot = KeySlot.of(args.address(first), args.length(first));
      Request part = bySlot.get(slot);
      if (part == null) {
        part = addPart(args);
        part.slot = slot;
        bySlot.put(slot, part);
      }
      for (int i = first; i < first + step; i++) {
        part.addWord(args, i);
      }
      partOfKey[key] = part;
    }
  }

  @Override
  void combine(Reply out) {
    switch (type()) {
      case ':' -> out.integer(sum());
      case '*' -> interleave(out);
      default -> copy(parts.getFirst());
    }
  }

  /** A part has no place among a client's replies, so its position serves as a cursor. */
  private void interleave(Reply out) {
    out.array(partOfKey.length);
    parts.forEach(part -> part.position = nextLine(part.bytes.address(), part));
    for (Request part : partOfKey) {
      long end = afterString(part.position, part);
      out.buffer().append(part.position, end - part.position);
      part.position = end;
    }
  }
}
