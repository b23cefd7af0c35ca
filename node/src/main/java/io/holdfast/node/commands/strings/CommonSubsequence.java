package io.holdfast.node.commands.strings;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Store;
import io.holdfast.node.store.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * LCS. The textbook table is filled a row at a time, and of each cell only one bit is kept: which
 * string to step back in. So the largest pair that Redis accepts takes 16 MiB here, not 512.
 */
final class CommonSubsequence {
  private static final long MOST_CELLS = Store.LONGEST_STRING / Integer.BYTES;
  private static final long CELLS_PER_BREATH = 1 << 20;

  /** A run of bytes that both strings have, by where it starts in each. */
  private record Match(int inA, int inB, int length) {}

  private record Text(long address, int length) {
    static Text of(Entry entry) {
      if (entry.exists() && entry.type() != Type.STRING) {
        throw CommandException.error("The specified keys must contain string values");
      }
      return entry.exists() ? new Text(entry.valueAddress(), entry.valueLength()) : new Text(0, 0);
    }

    byte at(int i) {
      return Mem.getByte(address + i);
    }
  }

  private final Text a;
  private final Text b;

  /** Rows run along the shorter string, so that one always fits in the processor's cache. */
  private final boolean rowsAlongB;

  private final BitSet stepsBackInA;

  private CommonSubsequence(Text a, Text b) {
    if ((a.length + 1L) * (b.length + 1L) > MOST_CELLS) {
      throw CommandException.error(
          "Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
    }
    this.a = a;
    this.b = b;
    this.rowsAlongB = b.length <= a.length;
    this.stepsBackInA = new BitSet(a.length * b.length);
  }

  static void run(Call call) {
    Args args = call.args();
    Entry first = call.key(1);
    Text b = Text.of(call.key(2));
    Text a = Text.of(first);
    boolean indexes = false;
    boolean lengthOnly = false;
    boolean withLengths = false;
    long shortest = 0;
    for (int i = 3; i < args.count(); i++) {
      if (args.is(i, "idx")) {
        indexes = true;
      } else if (args.is(i, "len")) {
        lengthOnly = true;
      } else if (args.is(i, "withmatchlen")) {
        withLengths = true;
      } else if (args.is(i, "minmatchlen") && i + 1 < args.count()) {
        shortest = args.integer(++i);
      } else {
        throw CommandException.syntax();
      }
    }
    if (indexes && lengthOnly) {
      throw CommandException.error("If you want both the length and indexes, please just use IDX.");
    }
    CommonSubsequence table = new CommonSubsequence(a, b);
    int length = table.fill(call);
    if (lengthOnly) {
      call.reply().integer(length);
    } else if (indexes) {
      writeIndexes(call.reply(), table.matches(), shortest, withLengths, length);
    } else {
      long end = call.reply().bulkOfLength(length) + length;
      for (Match match : table.matches()) {
        end -= match.length;
        Mem.copy(a.address + match.inA, end, match.length);
      }
    }
  }

  /** Returns the length of the longest common subsequence. */
  private int fill(Call call) {
    Text longer = rowsAlongB ? a : b;
    Text shorter = rowsAlongB ? b : a;
    int[] row = new int[shorter.length + 1];
    int cell = 0;
    for (int i = 0; i < longer.length && shorter.length > 0; i++) {
      byte letter = longer.at(i);
      int diagonal = 0;
      for (int j = 0; j < shorter.length; j++, cell++) {
        int above = row[j + 1];
        int left = row[j];
        row[j + 1] = letter == shorter.at(j) ? diagonal + 1 : Math.max(above, left);
        diagonal = above;
        if (rowsAlongB ? above > left : left > above) {
          stepsBackInA.set(cell);
        }
      }
      if (cell % CELLS_PER_BREATH < shorter.length) {
        call.breathe();
      }
    }
    return row[shorter.length];
  }

  /** From the last to the first. */
  private List<Match> matches() {
    List<Match> matches = new ArrayList<>();
    int i = a.length - 1;
    int j = b.length - 1;
    while (i >= 0 && j >= 0) {
      int run = 0;
      for (; i >= 0 && j >= 0 && a.at(i) == b.at(j); i--, j--) {
        run++;
      }
      if (run > 0) {
        matches.add(new Match(i + 1, j + 1, run));
      } else if (stepsBackInA.get(rowsAlongB ? i * b.length + j : j * a.length + i)) {
        i--;
      } else {
        j--;
      }
    }
    return matches;
  }

  private static void writeIndexes(
      Reply reply, List<Match> matches, long shortest, boolean withLengths, int length) {
    matches.removeIf(match -> match.length < shortest);
    reply.map(2);
    reply.bulk("matches");
    reply.array(matches.size());
    for (Match match : matches) {
      reply.array(withLengths ? 3 : 2);
      for (long start : new int[] {match.inA, match.inB}) {
        reply.array(2);
        reply.integer(start);
        reply.integer(start + match.length - 1);
      }
      if (withLengths) {
        reply.integer(match.length);
      }
    }
    reply.bulk("len");
    reply.integer(length);
  }
}
