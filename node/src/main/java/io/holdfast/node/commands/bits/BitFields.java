package io.holdfast.node.commands.bits;

import static io.holdfast.node.command.Flag.READONLY;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.strings.Strings;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.text.Numbers;

/**
 * BITFIELD and BITFIELD_RO. It reads its arguments twice, to check them all and then to act, and is
 * a cursor over them: after {@link #next} its fields describe one operation.
 */
final class BitFields {
  private enum Action {
    GET,
    SET,
    INCRBY
  }

  private enum Overflow {
    WRAP,
    SAT,
    FAIL
  }

  private final Args args;
  private int at = 2;
  private Overflow overflow = Overflow.WRAP;
  private Action action = Action.GET;
  private boolean signed;
  private int width;
  private long offset;
  private long operand;

  private BitFields(Args args) {
    this.args = args;
  }

  static void run(Call call) {
    int operations = 0;
    long neededBytes = 0;
    for (BitFields field = new BitFields(call.args()); field.next(); operations++) {
      if (field.action != Action.GET) {
        neededBytes = Math.max(neededBytes, (field.offset + field.width + 7) >>> 3);
      }
    }
    if (neededBytes > 0 && call.command().is(READONLY)) {
      throw CommandException.error("BITFIELD_RO only supports the GET subcommand");
    }
    Entry entry = call.key(1);
    boolean changed = neededBytes > Strings.length(entry);
    if (changed) {
      Strings.extend(call, entry, neededBytes);
    }
    int length = Strings.length(entry);
    long string = length == 0 ? 0 : entry.valueAddress();
    call.reply().array(operations);
    for (BitFields field = new BitFields(call.args()); field.next(); ) {
      changed |= field.perform(string, length, call.reply());
    }
    if (changed) {
      entry.modified();
      call.notify(Notice.STRING, "setbit", entry);
    }
  }

  /** Moves to the next operation, if there is one. */
  private boolean next() {
    while (at + 1 < args.count() && args.is(at, "overflow")) {
      overflow = overflowAt(at + 1);
      at += 2;
    }
    if (at == args.count()) {
      return false;
    }
    action = actionAt(at);
    readType(at + 1);
    offset = BitCommands.offset(args, at + 2, width);
    operand = action == Action.GET ? 0 : args.integer(at + 3);
    at += action == Action.GET ? 3 : 4;
    return true;
  }

  private Action actionAt(int i) {
    if (args.is(i, "get") && i + 2 < args.count()) {
      return Action.GET;
    }
    if (i + 3 >= args.count() || !(args.is(i, "set") || args.is(i, "incrby"))) {
      throw CommandException.syntax();
    }
    return args.is(i, "set") ? Action.SET : Action.INCRBY;
  }

  private Overflow overflowAt(int i) {
    if (args.is(i, "wrap")) {
      return Overflow.WRAP;
    }
    if (!args.is(i, "sat") && !args.is(i, "fail")) {
      throw CommandException.error("Invalid OVERFLOW type specified");
    }
    return args.is(i, "sat") ? Overflow.SAT : Overflow.FAIL;
  }

  private void readType(int i) {
    int letter = args.length(i) < 2 ? 0 : Mem.getByte(args.address(i));
    signed = letter == 'i';
    long bits =
        signed || letter == 'u' ? Numbers.parse(args.address(i) + 1, args.length(i) - 1) : 0;
    if (bits < 1 || bits > (signed ? Long.SIZE : Long.SIZE - 1)) {
      throw CommandException.error(
          "Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but"
              + " i64 is.");
    }
    width = (int) bits;
  }

  /** Returns whether the string changed. */
  private boolean perform(long string, int length, Reply reply) {
    long old = wrap(Bits.get(string, length, offset, width));
    if (action == Action.GET) {
      reply.integer(old);
      return false;
    }
    long base = action == Action.SET ? 0 : old;
    long sum = base + operand;
    long result = wrap(sum);
    boolean fits = result == sum && (operand < 0 ? sum < base : sum >= base);
    if (!fits && overflow == Overflow.FAIL) {
      reply.nil();
      return false;
    }
    if (!fits && overflow == Overflow.SAT) {
      long most = -1L >>> 1 >>> (Long.SIZE - width - (signed ? 0 : 1));
      // To an unsigned SET, a negative value is a huge one.
      boolean tooLow = operand < 0 && (signed || action == Action.INCRBY);
      result = tooLow ? (signed ? ~most : 0) : most;
    }
    Bits.put(string, offset, width, result);
    reply.integer(action == Action.SET ? old : result);
    return result != old;
  }

  /** What is left of a number in this field. */
  private long wrap(long value) {
    int spare = Long.SIZE - width;
    return signed ? value << spare >> spare : value << spare >>> spare;
  }
}
