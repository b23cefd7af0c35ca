package io.holdfast.node.commands.strings;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.commands.Ranges;
import io.holdfast.node.exec.Call;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Store;
import io.holdfast.node.store.Type;

/** Lengths and ranges of strings. A change of length keeps the key's expiry. */
public final class Strings {
  private Strings() {}

  /** A missing key is an empty string. */
  public static int length(Entry entry) {
    return entry.holds(Type.STRING) ? entry.valueLength() : 0;
  }

  /**
   * Makes the string at least this long, creating it and padding it with zeros as needed, and
   * counts that as a change. Returns its bytes.
   */
  public static long extend(Call call, Entry entry, long length) {
    int old = length(entry);
    checkLength(length);
    if (entry.exists() && length <= old) {
      entry.modified();
      return entry.valueAddress();
    }
    call.keyspace().reserve(length - old);
    long value = resize(entry, (int) length);
    Mem.fill(value + old, length - old, 0);
    return value;
  }

  /** Whether the key exists, and its string is argument {@code i}. */
  static boolean matches(Entry entry, Args args, int i) {
    return entry.holds(Type.STRING)
        && entry.valueLength() == args.length(i)
        && Mem.equal(entry.valueAddress(), args.address(i), args.length(i));
  }

  /** Where a range starts. Negative indexes count from the end. */
  public static long firstIndex(long index, long length) {
    return Ranges.first(index, length);
  }

  /** Where a range ends. As in Redis, an end before the string's start is its first element. */
  public static long lastIndex(long index, long length) {
    return Math.min(firstIndex(index, length), length - 1);
  }

  /** Creates the string if need be. Any new bytes are for the caller to fill. */
  static long resize(Entry entry, int length) {
    return entry.exists() ? entry.resize(length) : entry.put(Type.STRING, length, Entry.NEVER);
  }

  static void checkLength(long length) {
    if (length < 0 || length > Store.LONGEST_STRING) {
      throw CommandException.error("string exceeds maximum allowed size (proto-max-bulk-len)");
    }
  }
}
