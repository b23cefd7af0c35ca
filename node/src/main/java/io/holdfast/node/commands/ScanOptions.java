package io.holdfast.node.commands;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Type;
import io.holdfast.protocol.Glob;
import org.jspecify.annotations.Nullable;

/** The arguments that SCAN, HSCAN, SSCAN and ZSCAN share, and the form of their reply. */
public final class ScanOptions {
  private static final int DEFAULT_COUNT = 10;
  private static final int LONGEST_WORD = 64;

  private final Call call;
  private final long position;
  private int count = DEFAULT_COUNT;
  private @Nullable Glob pattern;
  private @Nullable String type;
  private boolean membersOnly;

  private ScanOptions(Call call, long cursor) {
    this.call = call;
    this.position = Cursors.resume(call, cursor);
  }

  /** Reads a cursor alone, which Redis does before it looks at the key. */
  public static long cursor(Args args, int position) {
    if (args.isInteger(position) && args.integer(position) >= 0) {
      return args.integer(position);
    }
    try {
      return Long.parseUnsignedLong(args.text(position, LONGEST_WORD));
    } catch (NumberFormatException e) {
      throw CommandException.error("invalid cursor");
    }
  }

  /**
   * Reads the cursor and what follows it.
   *
   * @param scanned the type of the key, or null for SCAN, which has none
   */
  public static ScanOptions parse(Call call, @Nullable Type scanned) {
    Args args = call.args();
    int cursorPosition = scanned == null ? 1 : 2;
    ScanOptions options = new ScanOptions(call, cursor(args, cursorPosition));
    for (int i = cursorPosition + 1; i < args.count(); i++) {
      if (args.is(i, "novalues")) {
        options.dropValues(scanned == Type.HASH, "NOVALUES option can only be used in HSCAN");
      } else if (args.is(i, "noscores")) {
        options.dropValues(scanned == Type.ZSET, "NOSCORES option can only be used in ZSCAN");
      } else if (i + 1 == args.count()) {
        throw CommandException.syntax();
      } else if (args.is(i, "count") && args.integer(i + 1) > 0) {
        options.count = (int) Math.min(Integer.MAX_VALUE, args.integer(++i));
      } else if (args.is(i, "match")) {
        options.pattern = args.is(++i, "*") ? null : args.pattern(i);
      } else if (args.is(i, "type") && scanned == null) {
        options.type = args.text(++i, LONGEST_WORD);
      } else {
        throw CommandException.syntax();
      }
    }
    return options;
  }

  private void dropValues(boolean allowed, String otherwise) {
    if (!allowed) {
      throw CommandException.error(otherwise);
    }
    membersOnly = true;
  }

  /** Whether a hash's values, or a sorted set's scores, are to be left out. */
  public boolean membersOnly() {
    return membersOnly;
  }

  /** Where the scan goes on; 0 at its start. */
  public long position() {
    return position;
  }

  /** About how many elements to look at, whether or not they match. */
  public int count() {
    return count;
  }

  public boolean matches(long address, int length) {
    return pattern == null || pattern.matches(Mem.toBytes(address, length));
  }

  public boolean admits(Type found) {
    return type == null || type.equalsIgnoreCase(found.label());
  }

  /** Answers a scan of an absent key, for which Redis reads no option. */
  public static void finishEmpty(Reply reply) {
    reply.array(2);
    reply.bulkLong(0);
    reply.array(0);
  }

  /** Makes a scan's reply of the elements written since the mark. */
  public void finish(long mark, long nextPosition, long elements) {
    Reply reply = call.reply();
    long end = reply.mark();
    reply.array(2);
    reply.bulkLong(Cursors.issue(call, nextPosition));
    reply.array(elements);
    reply.moveBack(end, mark);
  }
}
