package io.holdfast.node.forward;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.Args;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;

/**
 * What crosses a forwarding link. Numbers are little-endian, and a length counts the whole frame.
 *
 * <pre>
 * command  | 0 length | 4 dialect | 5 database | 6 flags | 7 token, if ONCE | tracker, if TRACKED
 *          | user, if AS_USER | words
 * tracker  | 0 number | 8 flags
 * word     | 0 count of bytes | 4 bytes
 * answer   | 0 length | 4 kind | 5 the bytes for the client
 * </pre>
 *
 * <p>Each command that is not {@link #QUIET} gets one answer, in order.
 */
final class Frames {
  static final int VERSION = 1;

  /** The dialect is RESP's version, or this for a {@link Dialect}. */
  static final int FOREIGN = 0;

  /** A token follows the header, and the command runs at most once. */
  static final int ONCE = 1;

  /** An earlier send may have run. */
  static final int AGAIN = 2;

  /** The command prepares for the next, and is not answered. */
  static final int QUIET = 4;

  static final int NO_TOUCH = 8;

  /** The first word is no part of the command, but names the ACL user that it runs as. */
  static final int AS_USER = 16;

  /** The sender will say when its client has the reply. If the link ends first, a pop is undone. */
  static final int RECEIPT = 32;

  /** The client has that reply. The frame is otherwise a quiet PING. */
  static final int DELIVERED = 64;

  /** The command's client caches keys. No such client exists below the second format level. */
  static final int TRACKED = 128;

  /** The flags of a tracker, for this command. */
  static final int REMEMBERS_READS = 1;

  static final int IGNORES_OWN_WRITES = 2;

  static final int REPLY = 0;
  static final int ERROR = 1;

  /** A message for a subscriber, or one of the {@link InvalidationFrames}. It answers nothing. */
  static final int PUSH = 2;

  /** The command has not run, and nothing more from this link will. */
  static final int NOT_MINE = 3;

  /** The command was too large for the owner's memory, and has not run. */
  static final int NO_ROOM = 4;

  /** No answer yet: the command sleeps, and these are its last words should it be sent again. */
  static final int PINNED = 5;

  static final int COMMAND_HEADER = 7;
  static final int ANSWER_HEADER = 5;
  static final int TOKEN_BYTES = 24;

  private static final int TRACKER_BYTES = 9;
  private static final int DIALECT = 4;
  private static final int DATABASE = 5;
  private static final int FLAGS = 6;
  private static final int KIND = 4;

  private Frames() {}

  /** Starts a command and returns its offset in the buffer, for {@link #end}. */
  static long begin(Buffer out, int dialect, int db, int flags) {
    long offset = out.size();
    long frame = out.extend(COMMAND_HEADER + optionalBytes(flags));
    Mem.putByte(frame + DIALECT, dialect);
    Mem.putByte(frame + DATABASE, db);
    Mem.putByte(frame + FLAGS, flags);
    return offset;
  }

  static void addDelivered(Buffer out) {
    long offset = begin(out, 2, 0, QUIET | DELIVERED);
    addWord(out, "PING".getBytes(ISO_8859_1));
    end(out, offset);
  }

  static void addWord(Buffer out, long address, int length) {
    long at = out.extend(Integer.BYTES + (long) length);
    Mem.putInt(at, length);
    Mem.copy(address, at + Integer.BYTES, length);
  }

  static void addWord(Buffer out, byte[] word) {
    out.appendInt(word.length);
    out.append(word);
  }

  static void end(Buffer out, long offset) {
    Mem.putInt(out.address() + offset, (int) (out.size() - offset));
  }

  /** Ends an answer whose header was left blank at this offset. */
  static void endAnswer(Buffer out, long offset, int kind) {
    end(out, offset);
    Mem.putByte(out.address() + offset + KIND, kind);
  }

  static boolean isWhole(long frame, long end) {
    return end - frame >= ANSWER_HEADER && end - frame >= length(frame);
  }

  static int length(long frame) {
    return Mem.getInt(frame);
  }

  static int kind(long answer) {
    return Mem.getByte(answer + KIND);
  }

  static int dialect(long frame) {
    return Mem.getByte(frame + DIALECT);
  }

  static int db(long frame) {
    return Mem.getByte(frame + DATABASE);
  }

  static int flags(long frame) {
    return Mem.getByte(frame + FLAGS);
  }

  static boolean has(long frame, int flag) {
    return (flags(frame) & flag) != 0;
  }

  static void set(long frame, int flag) {
    Mem.putByte(frame + FLAGS, flags(frame) | flag);
  }

  static long token(long frame) {
    return frame + COMMAND_HEADER;
  }

  static void setTracker(long frame, long number, int flags) {
    Mem.putLong(trackerAt(frame), number);
    Mem.putByte(trackerAt(frame) + Long.BYTES, flags);
  }

  static long tracker(long frame) {
    return Mem.getLong(trackerAt(frame));
  }

  static boolean trackerHas(long frame, int flag) {
    return (Mem.getByte(trackerAt(frame) + Long.BYTES) & flag) != 0;
  }

  static String user(long frame) {
    long word = token(frame) + optionalBytes(flags(frame));
    return new String(Mem.toBytes(word + Integer.BYTES, Mem.getInt(word)), ISO_8859_1);
  }

  static void readWords(long frame, Args into) {
    long end = frame + length(frame);
    long first = token(frame) + optionalBytes(flags(frame));
    if (has(frame, AS_USER)) {
      first += Integer.BYTES + Mem.getInt(first);
    }
    for (long at = first; at < end; ) {
      int length = Mem.getInt(at);
      into.add(at + Integer.BYTES, length);
      at += Integer.BYTES + length;
    }
  }

  private static long trackerAt(long frame) {
    return token(frame) + tokenBytes(flags(frame));
  }

  private static int optionalBytes(int flags) {
    return tokenBytes(flags) + ((flags & TRACKED) == 0 ? 0 : TRACKER_BYTES);
  }

  private static int tokenBytes(int flags) {
    return (flags & ONCE) == 0 ? 0 : TOKEN_BYTES;
  }
}
