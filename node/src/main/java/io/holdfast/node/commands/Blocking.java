package io.holdfast.node.commands;

import io.holdfast.node.command.CommandException;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.WaitingLines;
import io.holdfast.node.session.Session;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.text.Doubles;
import io.holdfast.node.text.LongDouble;

/**
 * What the blocking pops have in common: choosing a key that has elements, or waiting for one.
 *
 * <p>The choice depends on who else is waiting, which a replica cannot know. So a handler logs the
 * plain pop that it went on to do.
 */
public final class Blocking {
  /** The time is up, or the command may not wait: answer nil. */
  public static final int NOTHING = 0;

  /** The command will run again: answer nothing. */
  public static final int ASLEEP = -1;

  private Blocking() {}

  /** Reads a timeout in seconds, and returns it in milliseconds, rounded up. 0 is for ever. */
  public static long timeout(Call call, int i) {
    double seconds = seconds(call.args().address(i), call.args().length(i));
    if (Double.isNaN(seconds)) {
      throw CommandException.error("timeout is not a float or out of range");
    }
    return checkTimeout(call, (long) Math.ceil(seconds * 1000));
  }

  /** Returns a timeout in milliseconds, unless it is out of range. */
  public static long checkTimeout(Call call, long millis) {
    if (millis < 0) {
      throw CommandException.error("timeout is negative");
    }
    if (millis > Long.MAX_VALUE - call.now()) {
      throw CommandException.error("timeout is out of range");
    }
    return millis;
  }

  /** Redis reads a long double, whose range is wider at both ends. */
  private static double seconds(long address, int length) {
    double seconds = Doubles.parse(address, length);
    if (!Double.isNaN(seconds) || LongDouble.parse(address, length) == null) {
      return seconds;
    }
    double rounded = Doubles.parseLoosely(address, length);
    return rounded == 0 ? Math.copySign(Double.MIN_VALUE, rounded) : rounded;
  }

  /**
   * Chooses among the keys from argument {@code first} to {@code last}, which should hold lists or
   * sorted sets.
   *
   * @return the position of the first that has elements and no earlier client waiting for them; or
   *     else {@link #NOTHING} or {@link #ASLEEP}
   */
  public static int await(Call call, int first, int last, Type type, long timeoutMillis) {
    WaitingLines lines = call.engine().keyEvents().waitingLines();
    Session.Wait place = WaitingLines.placeOf(call);
    boolean lastChance = call.isNested() || call.timedOut();
    boolean gaveWay = false;
    // A value of another type is an error, but is no reason to disturb a client that waits.
    if (call.waitingFor() == null || anyHolds(call, first, last, type)) {
      for (int i = first; i <= last; i++) {
        try (Entry entry = call.peek(i)) {
          if (entry.holds(type)) {
            if (lastChance || lines.isTurnOf(call, entry.hash(), type)) {
              return i;
            }
            gaveWay = true;
          }
        }
      }
    }
    if (lastChance) {
      return NOTHING;
    }
    call.sleep(
        place != null ? place : lines.join(call, first, last, type, WaitingLines.NO_TEAM),
        timeoutMillis);
    if (gaveWay && place == null) {
      call.session().link.wake(); // The client ahead may have hung up before this one joined.
    }
    return ASLEEP;
  }

  private static boolean anyHolds(Call call, int first, int last, Type type) {
    for (int i = first; i <= last; i++) {
      try (Entry entry = call.peek(i)) {
        if (entry.exists() && entry.type() == type) {
          return true;
        }
      }
    }
    return false;
  }
}
