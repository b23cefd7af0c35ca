package io.holdfast.node.commands.bits;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.QUICK;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Access;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.strings.Strings;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Store;
import io.holdfast.node.store.Type;
import io.holdfast.node.text.Numbers;

/** Strings as arrays of bits. */
public final class BitCommands {
  private static final Keys TARGET_AND_INPUTS =
      Keys.range(2, -1, 1).access(Access.WRITE, Access.READ);

  public static final Family FAMILY =
      new Family(
          "bitmap",
          new Row("getbit", 3, Keys.FIRST, BitCommands::getBit, READONLY, FAST),
          new Row("setbit", 4, Keys.FIRST, BitCommands::setBit, WRITE, QUICK, DENYOOM),
          new Row("bitcount", -2, Keys.FIRST, BitCommands::count, READONLY),
          new Row("bitpos", -3, Keys.FIRST, BitCommands::position, READONLY),
          new Row("bitop", -4, TARGET_AND_INPUTS, BitOperation::run, WRITE, DENYOOM),
          new Row("bitfield", -2, Keys.FIRST, BitFields::run, WRITE, DENYOOM),
          new Row("bitfield_ro", -2, Keys.FIRST, BitFields::run, READONLY, FAST));

  private static final long MOST_BITS = 8L * Store.LONGEST_STRING;

  /** From one bit to another, both included. */
  private record Range(long first, long last) {
    /** Clamps a range of bytes, or of single bits, to a string. */
    static Range of(long start, long end, int unitBits, int length) {
      long units = 8L * length / unitBits;
      long first = Math.min(units, Strings.firstIndex(start, units));
      return new Range(first * unitBits, (Strings.lastIndex(end, units) + 1) * unitBits - 1);
    }

    boolean isEmpty() {
      return first > last;
    }
  }

  private BitCommands() {}

  /** Reads a bit's position. With a width, {@code #n} is where the nth field of it starts. */
  static long offset(Args args, int i, int width) {
    int skip = width > 0 && args.length(i) > 0 && Mem.getByte(args.address(i)) == '#' ? 1 : 0;
    long number = Numbers.parse(args.address(i) + skip, args.length(i) - skip);
    long offset = skip == 1 ? number * width : number;
    if (number < 0 || number >= MOST_BITS || offset >= MOST_BITS) {
      throw CommandException.error("bit offset is not an integer or out of range");
    }
    return offset;
  }

  private static void getBit(Call call) {
    long offset = offset(call.args(), 2, 0);
    Entry entry = call.key(1);
    int length = Strings.length(entry);
    call.reply().integer(length == 0 ? 0 : Bits.get(entry.valueAddress(), length, offset, 1));
  }

  private static void setBit(Call call) {
    Args args = call.args();
    long offset = offset(args, 2, 0);
    int bit = args.is(3, "1") ? 1 : 0;
    if (bit == 0 && !args.is(3, "0")) {
      throw CommandException.error("bit is not an integer or out of range");
    }
    Entry entry = call.key(1);
    int length = Strings.length(entry);
    long old = length == 0 ? 0 : Bits.get(entry.valueAddress(), length, offset, 1);
    if (old != bit || offset >>> 3 >= length) {
      Bits.put(Strings.extend(call, entry, (offset >>> 3) + 1), offset, 1, bit);
      call.notify(Notice.STRING, "setbit", entry);
    }
    call.reply().integer(old);
  }

  private static void count(Call call) {
    Args args = call.args();
    if (args.count() > 5) {
      throw CommandException.syntax();
    }
    long start = args.count() > 2 ? args.integer(2) : 0;
    int unitBits = unitBits(args, 4);
    long end = args.count() > 3 ? args.integer(3) : -1;
    Entry entry = call.key(1);
    if (!entry.holds(Type.STRING) || (start < 0 && start > end)) {
      call.reply().integer(0);
      return;
    }
    Range range = Range.of(start, end, unitBits, entry.valueLength());
    call.reply()
        .integer(range.isEmpty() ? 0 : Bits.count(entry.valueAddress(), range.first, range.last));
  }

  private static void position(Call call) {
    Args args = call.args();
    long bit = args.integer(2);
    if (bit != 0 && bit != 1) {
      throw CommandException.error("The bit argument must be 1 or 0.");
    }
    if (args.count() > 6) {
      throw CommandException.syntax();
    }
    long start = args.count() > 3 ? args.integer(3) : 0;
    int unitBits = unitBits(args, 5);
    boolean hasEnd = args.count() > 4;
    long end = hasEnd ? args.integer(4) : -1;
    Entry entry = call.key(1);
    if (!entry.holds(Type.STRING)) {
      call.reply().integer(-bit);
      return;
    }
    Range range = Range.of(start, end, unitBits, entry.valueLength());
    if (range.isEmpty()) {
      call.reply().integer(-1);
      return;
    }
    long found = Bits.find(entry.valueAddress(), range.first, range.last, bit == 1);
    // With no end given, the string counts as followed by zeros.
    call.reply().integer(found < 0 && bit == 0 && !hasEnd ? range.last + 1 : found);
  }

  private static int unitBits(Args args, int i) {
    if (i >= args.count() || args.is(i, "byte")) {
      return 8;
    }
    if (!args.is(i, "bit")) {
      throw CommandException.syntax();
    }
    return 1;
  }
}
