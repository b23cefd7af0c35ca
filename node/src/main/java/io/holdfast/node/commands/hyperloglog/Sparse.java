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
 * additions give the same bytes.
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
    int left = register;
    long last = body;
    long at = body;
    while (true) {
      int skipped = at + Long.BYTES <= end ? spanOfEight(Mem.getLong(at)) : 0;
      if (skipped != 0 && skipped <= left) {
        left -= skipped;
        at += Long.BYTES;
        last = at - 1;
        continue;
      }
      int span = span(at, end);
      if (span > left) {
        found = (int) (at - body);
        previous = (int) (last - body);
        foundBytes = bytes(at);
        foundRank = rank(at);
        before = left;
        after = span - left - 1;
        return foundRank;
      }
      left -= span;
      last = at;
      at += bytes(at);
    }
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
  static void verify(long body, long end) {
    int covered = 0;
    for (long at = body; at < end && covered <= Registers.COUNT; ) {
      int eight = at + Long.BYTES <= end ? spanOfEight(Mem.getLong(at)) : 0;
      covered += eight != 0 ? eight : span(at, end);
      at += eight != 0 ? Long.BYTES : bytes(at);
    }
    if (covered != Registers.COUNT) {
      throw corrupt();
    }
  }

  static long estimate(long body, long end) {
    verify(body, end);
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
    verify(body, end);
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
    verify(body, end);
    StringJoiner runs = new StringJoiner(" ");
    for (long at = body; at < end; at += bytes(at)) {
      String kind = rank(at) != 0 ? "v:" + rank(at) + "," : bytes(at) == 1 ? "z:" : "Z:";
      runs.add(kind + span(at, end));
    }
    return runs.toString();
  }

  /** The registers that eight runs of one byte each cover, or 0 if there is a longer run. */
  private static int spanOfEight(long runs) {
    long ranked = runs >>> 7 & EACH_BYTE;
    if ((runs >>> 6 & ~ranked & EACH_BYTE) != 0) {
      return 0;
    }
    long lengths = runs & ~(ranked * (0xff & -MOST_RANKED));
    long pairs = (lengths & EVEN_BYTES) + (lengths >>> Byte.SIZE & EVEN_BYTES);
    return Long.BYTES + (int) (pairs * 0x0001000100010001L >>> 48);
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
