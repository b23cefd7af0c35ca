package io.holdfast.node.commands.bits;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.commands.strings.Strings;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * BITOP. The result is built in the target itself, one source after another, so no second copy of
 * it is needed. If the target is among the sources, it is the one to start from.
 */
enum BitOperation {
  AND,
  OR,
  XOR,
  NOT;

  private static final int TARGET = 2;
  private static final int FIRST_SOURCE = 3;

  static void run(Call call) {
    Args args = call.args();
    BitOperation operation =
        Arrays.stream(values())
            .filter(known -> known.name().equalsIgnoreCase(args.excerpt(1)))
            .findAny()
            .orElseThrow(CommandException::syntax);
    if (operation == NOT && args.count() != FIRST_SOURCE + 1) {
      throw CommandException.error("BITOP NOT must be called with a single source key.");
    }
    // All stay open, so that making room spares them.
    Entry target = call.key(TARGET);
    List<Entry> sources = IntStream.range(FIRST_SOURCE, args.count()).mapToObj(call::key).toList();
    int length = sources.stream().mapToInt(Strings::length).max().orElseThrow();
    if (length > 0) {
      operation.store(call, target, sources, length);
      call.notify(Notice.STRING, "set", target);
    } else if (target.delete()) {
      call.notify(Notice.GENERIC, "del", target);
    }
    call.reply().integer(length);
  }

  private void store(Call call, Entry target, List<Entry> sources, int length) {
    List<Entry> others = new ArrayList<>(sources);
    others.removeIf(target::isSameKey);
    int ownUses = sources.size() - others.size();
    long result;
    if (ownUses == 0) {
      call.keyspace().reserve(length);
      result = target.put(Type.STRING, length, Entry.NEVER);
      copyPadded(others.removeLast(), result, length);
    } else {
      Strings.extend(call, target, length);
      target.setExpiry(Entry.NEVER);
      target.setAttributes(0, 0);
      result = target.valueAddress();
      if (this == XOR && ownUses % 2 == 0) {
        Mem.fill(result, length, 0);
      }
    }
    if (this == NOT) {
      merge(result, result, length);
    }
    for (Entry source : others) {
      int common = Strings.length(source);
      if (common > 0) {
        merge(source.valueAddress(), result, common);
      }
      if (this == AND) {
        Mem.fill(result + common, length - common, 0);
      }
    }
  }

  private static void copyPadded(Entry source, long to, int length) {
    int common = Strings.length(source);
    if (common > 0) {
      Mem.copy(source.valueAddress(), to, common);
    }
    Mem.fill(to + common, length - common, 0);
  }

  private void merge(long from, long into, int length) {
    int words = length >>> 3;
    for (int i = 0; i < words; i++) {
      long at = 8L * i;
      Mem.putLong(into + at, apply(Mem.getLong(into + at), Mem.getLong(from + at)));
    }
    for (int at = 8 * words; at < length; at++) {
      Mem.putByte(into + at, (int) apply(Mem.getByte(into + at), Mem.getByte(from + at)));
    }
  }

  private long apply(long a, long b) {
    // Comparisons, unlike a switch, are lifted out of the loop by the JIT.
    if (this == AND) {
      return a & b;
    }
    if (this == OR) {
      return a | b;
    }
    return this == XOR ? a ^ b : ~b;
  }
}
