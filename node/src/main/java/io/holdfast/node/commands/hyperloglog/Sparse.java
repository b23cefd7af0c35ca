package io.holdfast.node.commands.hyperloglog;

import io.holdfast.node.command.CommandException;
import io.holdfast.node.memory.Mem;
import java.util.StringJoiner;

/**
 * The sparse body of a sketch: runs of equal registers, which together cover each register once.
 *
 * <pre>
 * 00llllll            1 to 64 zeros
 * 01llllll llllllll   1 to 16,384 zeros
 * 1rrrrrll            1 to 4 registers of a rank from 1 to 32
 * </pre>
 *
 * An instance makes one change, in three steps: {@link #find}, {@link #plan} and {@link #apply}.
 * Between them the body may move. Runs are split and joined just where Redis would, so the same
 * additions give the same bytes. The static methods take a body that has passed {@link #verify}.
 */
final class Sparse {
  static final int HIGHEST_RANK = 32;
  static final int EMPTY_BYTES = 2;

  private static final int RANKED = 0x80;
  private static final int LONG_ZEROS = 0x40;
  private static final int MOST_SHORT_ZEROS = 64;
  private static final int MOST_RANKED = 4;
  private static final int RUNS_TO_JOIN = 5;
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final long EACH_PAIR = 0x0001000100010001L;
  private static final long EVEN_BYTES = 0x00ff00ff00ff00ffL;

  // The run that was found, and the one before it, as offsets in the body.
  private int found;
  private int previous;
  private int foundBytes;
  private int foundRank;

  // How many of its registers lie on each side of the one that was asked for.
  private int before;
  private int after;

  private long replacement;
  private int replacementBytes;

  static void writeEmpty(long body) {
    Mem.putShort(body, encode(0, Registers.COUNT));
  }

  /** Returns a register's rank. */
  int find(long body, long end, int register) {
    skipWords(body, end, register);
    long at = body + found;
    for (int span = span(at, end); span <= before; span = span(at, end)) {
      before -= span;
      previous = (int) (at - body);
      at += bytes(at);
    }
    found = (int) (at - body);
    foundBytes = bytes(at);
    foundRank = rank(at);
    after = span(at, end) - before - 1;
    return foundRank;
  }

  /**
   * Goes most of the way to a register, eight bytes at a time and with no branch for each run. A
   * mask here has the lowest bit of each byte that it picks.
   */
  private void skipWords(long body, long end, int register) {
    int left = register;
    long at = body;
    long carried = 0; // 1 if the word begins in the middle of a run.
    long lastSeconds = 0;
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      long word = Mem.getLong(at);
      long firsts = firstBytesOfLongRuns(word, carried);
      long seconds = firsts << Byte.SIZE | carried;
      long ranked = word >>> 7 & EACH_BYTE & ~seconds;
      long low = word & ~(ranked * (0xff & -MOST_RANKED) | firsts * 0xff);
      long high = word & (firsts * (LONG_ZEROS - 1));
      long pairs = (low & EVEN_BYTES) + (low >>> Byte.SIZE & EVEN_BYTES);
      int span =
          (int) ((pairs * EACH_PAIR) >>> 48)
              + ((int) ((high * EACH_BYTE) >>> 56) << Byte.SIZE)
              + (Long.BYTES - Long.bitCount(seconds));
      if (span > left) {
        break;
      }
      left -= span;
      carried = firsts >>> 56;
      lastSeconds = seconds;
    }
    if (carried != 0) { // Back to the start of that run, of which only the high byte was counted.
      left += ((Mem.getUnsignedByte(--at) - LONG_ZEROS) << Byte.SIZE) + 1;
      lastSeconds <<= Byte.SIZE;
    }
    found = (int) (at - body);
    previous = Math.max(0, found - 1 - (int) (lastSeconds >>> 56));
    before = left;
  }

  /**
   * A second byte may look like a first one, so in a row of such bytes every other one is. Adding 1
   * at the start of a row carries through it, which tells the rows that start at an even byte.
   */
  private static long firstBytesOfLongRuns(long word, long carried) {
    long alike = word >>> 6 & ~(word >>> 7) & EACH_BYTE & ~carried;
    long rows = alike * 0xff;
    long evenRows = rows & ~(rows + (alike & ~(alike << Byte.SIZE) & EACH_PAIR));
    return alike & (evenRows ^ ~EVEN_BYTES);
  }

  /** Returns how many bytes longer the body must be, for that register to take this rank. */
  int plan(int rank) {
    replacement = 0;
    replacementBytes = 0;
    addToPlan(foundRank, before);
    addToPlan(rank, 1);
    addToPlan(foundRank, after);
    return Math.max(0, replacementBytes - foundBytes);
  }

  /** Makes the change in a body that has that room after its end. Returns the new end. */
  long apply(long body, long end) {
    long rest = body + found + foundBytes;
    Mem.copy(rest, body + found + replacementBytes, end - rest);
    for (int i = 0; i < replacementBytes; i++) {
      Mem.putByte(body + found + i, (int) (replacement >>> (Byte.SIZE * i)));
    }
    return join(body + previous, end + replacementBytes - foundBytes);
  }

  private void addToPlan(int rank, int span) {
    if (span > 0) {
      replacement |= (long) encode(rank, span) << (Byte.SIZE * replacementBytes);
      replacementBytes += span > MOST_SHORT_ZEROS ? 2 : 1;
    }
  }

  private static long join(long from, long oldEnd) {
    long at = from;
    long end = oldEnd;
    for (int i = 0; i < RUNS_TO_JOIN && at + 1 < end; i++) {
      int rank = rank(at);
      int both = rank != 0 && rank == rank(at + 1) ? span(at, end) + span(at + 1, end) : 0;
      if (both != 0 && both <= MOST_RANKED) {
        Mem.putByte(at, encode(rank, both));
        Mem.copy(at + 2, at + 1, end - at - 2);
        end--;
      } else {
        at += bytes(at);
      }
    }
    return end;
  }

  /** Refuses a body that covers too few registers or too many. */
  void verify(long body, long end) {
    find(body, end, Registers.COUNT - 1);
    if (after != 0 || body + found + foundBytes != end) {
      throw corrupt();
    }
  }

  static long estimate(long body, long end) {
    long weights = 0;
    int zeros = Registers.COUNT;
    for (long at = body; at < end; at += bytes(at)) {
      if (rank(at) != 0) {
        weights += span(at, end) * Estimator.weight(rank(at));
        zeros -= span(at, end);
      }
    }
    return Estimator.estimate(zeros, weights, 0);
  }

  static void mergeInto(Registers registers, long body, long end) {
    int register = 0;
    for (long at = body; at < end; at += bytes(at)) {
      int span = span(at, end);
      for (int i = 0; rank(at) != 0 && i < span; i++) {
        registers.raise(register + i, rank(at));
      }
      register += span;
    }
  }

  static String describe(long body, long end) {
    StringJoiner runs = new StringJoiner(" ");
    for (long at = body; at < end; at += bytes(at)) {
      String kind = rank(at) != 0 ? "v:" + rank(at) + "," : bytes(at) == 1 ? "z:" : "Z:";
      runs.add(kind + span(at, end));
    }
    return runs.toString();
  }

  private static int span(long run, long end) {
    if (run >= end || run + bytes(run) > end) {
      throw corrupt();
    }
    int first = Mem.getUnsignedByte(run);
    if (bytes(run) == 2) {
      return ((first - LONG_ZEROS) << Byte.SIZE | Mem.getUnsignedByte(run + 1)) + 1;
    }
    return (first >= RANKED ? first % MOST_RANKED : first) + 1;
  }

  private static int rank(long run) {
    int first = Mem.getUnsignedByte(run);
    return first >= RANKED ? (first - RANKED) / MOST_RANKED + 1 : 0;
  }

  private static int bytes(long run) {
    return (Mem.getByte(run) & (RANKED | LONG_ZEROS)) == LONG_ZEROS ? 2 : 1;
  }

  /** Returns a run's bytes, the first one lowest. */
  private static int encode(int rank, int span) {
    int length = span - 1;
    if (rank != 0) {
      return RANKED | (rank - 1) * MOST_RANKED | length;
    }
    return span <= MOST_SHORT_ZEROS
        ? length
        : LONG_ZEROS | length >>> Byte.SIZE | (length & 0xff) << Byte.SIZE;
  }

  private static CommandException corrupt() {
    return new CommandException("INVALIDOBJ Corrupted HLL object detected");
  }
}
