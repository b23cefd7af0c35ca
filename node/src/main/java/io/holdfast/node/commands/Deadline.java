package io.holdfast.node.commands;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.exec.Call;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The four ways in which a command says when a key is to expire. */
public enum Deadline {
  EX(1000, true),
  PX(1, true),
  EXAT(1000, false),
  PXAT(1, false);

  private static final Deadline[] ALL = values();

  private final String option = name().toLowerCase(Locale.ROOT);
  private final int unitMillis;
  private final boolean relative;

  Deadline(int unitMillis, boolean relative) {
    this.unitMillis = unitMillis;
    this.relative = relative;
  }

  /** The form that argument {@code i} names, if any. */
  public static @Nullable Deadline named(Args args, int i) {
    for (Deadline form : ALL) {
      if (args.is(i, form.option)) {
        return form;
      }
    }
    return null;
  }

  /** Reads argument {@code i} as epoch milliseconds, which may be long past. */
  public long read(Call call, int i) {
    try {
      long millis = Math.multiplyExact(call.args().integer(i), unitMillis);
      return relative ? Math.addExact(millis, call.now()) : millis;
    } catch (ArithmeticException e) {
      throw invalid(call);
    }
  }

  /** The same, for the commands that refuse zero and less. */
  public long readPositive(Call call, int i) {
    if (call.args().integer(i) <= 0) {
      throw invalid(call);
    }
    return read(call, i);
  }

  /** The same, for the commands that refuse only less than zero. */
  public long readNonNegative(Call call, int i) {
    if (call.args().integer(i) < 0) {
      throw invalid(call);
    }
    return read(call, i);
  }

  /** Says an expiry in this form, to the nearest unit. */
  public long express(long expiry, long now) {
    long millis = relative ? Math.max(0, expiry - now) : expiry;
    return Long.divideUnsigned(
        millis + unitMillis / 2, unitMillis); // The sum may pass the sign bit.
  }

  private static CommandException invalid(Call call) {
    return CommandException.error("invalid expire time in '" + call.command() + "' command");
  }
}
