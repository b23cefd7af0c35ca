package io.holdfast.node.commands.sort;

import io.holdfast.node.command.Args;
import io.holdfast.node.exec.Call;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Store;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.Packed;
import io.holdfast.node.value.hash.HashValue;

/**
 * A BY or GET pattern. With an element in place of its first star it names a string, or with {@code
 * ->field} a field of a hash. {@code #} stands for the element itself.
 */
final class Pattern {
  private final long start;
  private final long end;
  private final long star;
  private final long arrow;
  private final HashValue hash = new HashValue();
  private long value;
  private int valueLength;

  Pattern(Args args, int i) {
    start = args.address(i);
    end = start + args.length(i);
    star = Mem.indexOf(start, end, '*');
    long at = star < 0 ? end : star;
    while (at < end - 2 && (Mem.getByte(at) != '-' || Mem.getByte(at + 1) != '>')) {
      at++;
    }
    arrow = at < end - 2 ? at : end;
  }

  boolean hasStar() {
    return star >= 0;
  }

  /** Looks up the {@link #value} of a packed element, and returns whether it has one. */
  boolean find(Call call, long element, Buffer key) {
    if (!hasStar()) {
      value = Packed.bytes(element);
      valueLength = Packed.length(element);
      return end - start == 1 && Mem.getByte(start) == '#';
    }
    if (arrow - start - 1 + Packed.length(element) > Store.LONGEST_KEY) {
      return false;
    }
    key.truncate(0);
    key.append(start, star - start);
    key.append(Packed.bytes(element), Packed.length(element));
    key.append(star + 1, arrow - star - 1);
    try (Entry entry = call.key(key.address(), (int) key.size())) {
      return entry.exists() && (arrow == end ? takeString(entry) : takeField(entry));
    }
  }

  long value() {
    return value;
  }

  int valueLength() {
    return valueLength;
  }

  private boolean takeString(Entry entry) {
    if (entry.type() != Type.STRING) {
      return false;
    }
    value = entry.valueAddress();
    valueLength = entry.valueLength();
    return true;
  }

  private boolean takeField(Entry entry) {
    if (entry.type() != Type.HASH || !hash.at(entry).find(arrow + 2, (int) (end - arrow - 2))) {
      return false;
    }
    value = hash.value();
    valueLength = hash.valueLength();
    return true;
  }
}
