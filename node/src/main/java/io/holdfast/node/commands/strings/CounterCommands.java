package io.holdfast.node.commands.strings;

import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.exec.Row;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.text.LongDouble;
import io.holdfast.node.text.Numbers;

/** Strings as numbers. */
public final class CounterCommands {
  public static final Family FAMILY =
      new Family(
          "string",
          counter("incr", 2, call -> add(call, 1)),
          counter("decr", 2, call -> add(call, -1)),
          counter("incrby", 3, call -> add(call, call.args().integer(2))),
          counter("decrby", 3, CounterCommands::decrBy),
          counter("incrbyfloat", 3, CounterCommands::incrByFloat));

  private CounterCommands() {}

  private static Command counter(String name, int arity, Row.Handler handler) {
    return new Row(name, arity, Keys.FIRST, handler, WRITE, DENYOOM, FAST);
  }

  private static void decrBy(Call call) {
    long step = call.args().integer(2);
    if (step == Long.MIN_VALUE) {
      throw CommandException.error("decrement would overflow");
    }
    add(call, -step);
  }

  private static void add(Call call, long step) {
    Entry entry = call.key(1);
    long old = entry.holds(Type.STRING) ? integerIn(entry) : 0;
    long sum = old + step;
    if (step < 0 ? sum > old : sum < old) {
      throw CommandException.error("increment or decrement would overflow");
    }
    Numbers.write(Strings.resize(entry, Numbers.length(sum)), sum);
    call.notify(Notice.STRING, "incrby", entry);
    call.reply().integer(sum);
  }

  private static long integerIn(Entry entry) {
    long value = Numbers.parse(entry.valueAddress(), entry.valueLength());
    if (value == Long.MIN_VALUE && !Numbers.isLong(entry.valueAddress(), entry.valueLength())) {
      throw CommandException.notInteger();
    }
    return value;
  }

  private static void incrByFloat(Call call) {
    Entry entry = call.key(1);
    LongDouble old =
        entry.holds(Type.STRING)
            ? LongDouble.parse(entry.valueAddress(), entry.valueLength())
            : LongDouble.ZERO;
    LongDouble step = LongDouble.parse(call.args().address(2), call.args().length(2));
    if (old == null || step == null) {
      throw CommandException.error("value is not a valid float");
    }
    LongDouble sum = old.plus(step);
    if (!sum.isFinite()) {
      throw CommandException.error("increment would produce NaN or Infinity");
    }
    byte[] text = sum.toBytes();
    Mem.copyIn(text, 0, Strings.resize(entry, text.length), text.length);
    call.notify(Notice.STRING, "incrbyfloat", entry);
    call.reply().bulk(text);
  }
}
