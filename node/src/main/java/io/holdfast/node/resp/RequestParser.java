package io.holdfast.node.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.CommandTable;
import io.holdfast.node.command.Flag;
import io.holdfast.node.exec.Batch;
import io.holdfast.node.exec.ExactlyOnce;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.state.ReplyRecords;
import io.holdfast.node.store.Store;
import io.holdfast.protocol.resp.InlineCommand;
import io.holdfast.protocol.resp.RespException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses one stream of RESP requests where they lie, into batches.
 *
 * <p>A request that has only partly arrived is skimmed as the rest comes, from where the last look
 * ended, and parsed once when it is whole. So the cost is linear however it is cut up.
 */
public final class RequestParser {
  static final int MOST_WORDS = 4 << 20;
  static final long LONGEST_REQUEST = 1L << 30;
  private static final int MOST_WORDS_UNAUTHENTICATED = 10;
  private static final int LONGEST_WORD_UNAUTHENTICATED = 16 << 10;

  private static final String AGAIN = "hf.again";
  private static final int CRLF = '\r' | '\n' << 8;
  private static final int MANY_WORDS = 1 << 15;
  private static final int SHORTEST_WORD = "$0\r\n\r\n".length();
  private static final int MOST_DIGITS = 10;
  private static final long INCOMPLETE = -1;

  private final CommandTable table;
  private final int mostWords;
  private final long longestRequest;
  private boolean trusted;

  /** The value of the header that {@link #header} read last. */
  private long number;

  /** Of the unfinished request: how far the skim has got, and how many words lie beyond. */
  private long skimmed;

  private long wordsLeft;

  public RequestParser(CommandTable table) {
    this(table, MOST_WORDS, LONGEST_REQUEST);
  }

  private RequestParser(CommandTable table, int mostWords, long longestRequest) {
    this.table = table;
    this.mostWords = mostWords;
    this.longestRequest = longestRequest;
  }

  /** For what a master wrote, which may be larger than any client's request. */
  public static RequestParser forLog(CommandTable table) {
    return new RequestParser(table, Integer.MAX_VALUE, Integer.MAX_VALUE);
  }

  /**
   * Fills the batch with the whole requests between two addresses. Before a client has
   * authenticated it gets one small request at a time.
   *
   * @throws CommandException if the first request is malformed
   */
  public void parse(long start, long end, boolean authenticated, Batch batch) {
    trusted = authenticated;
    batch.clear();
    if (isUnfinished() && !skim(start, end)) {
      return;
    }
    skimmed = 0;
    try {
      long at = start;
      do {
        at = Mem.getByte(at) == '*' ? array(at, end, batch) : inline(at, end, batch);
      } while (at != INCOMPLETE && at < end && trusted && !batch.isFull());
    } catch (CommandException e) {
      if (batch.size() == 0) {
        throw e;
      } // Otherwise it is met again, after the good requests before it have run.
    }
  }

  /** The least that the unfinished request will come to, by the lengths read so far. */
  long announcedBytes() {
    return skimmed;
  }

  /** The address of the token if the unfinished request is an {@code HF.AGAIN}, or else 0. */
  long resentToken(long start, long end) {
    long verb = bulkHeader(header(start, end, "multibulk"), end);
    if (verb == INCOMPLETE || number != AGAIN.length() || verb + number > end) {
      return 0;
    }
    String name = new String(Mem.toBytes(verb, AGAIN.length()), ISO_8859_1);
    long token = name.equalsIgnoreCase(AGAIN) ? bulkHeader(verb + number + 2, end) : INCOMPLETE;
    return token != INCOMPLETE && number == ReplyRecords.TOKEN_BYTES && token + number <= end
        ? token
        : 0;
  }

  boolean isUnfinished() {
    return skimmed != 0;
  }

  /**
   * Passes over the unfinished request without keeping it.
   *
   * @return the address after the bytes that are no longer needed
   */
  long skip(long start, long end) {
    skim(start, end);
    long passed = Math.min(skimmed, end - start);
    skimmed -= passed;
    return start + passed;
  }

  boolean hasWordsLeft() {
    return wordsLeft != 0;
  }

  private long array(long start, long end, Batch batch) {
    long at = header(start, end, "multibulk");
    if (at == INCOMPLETE) {
      return INCOMPLETE;
    }
    long words = number;
    checkLimit(words, trusted ? mostWords : MOST_WORDS_UNAUTHENTICATED, mostWords, "multibulk");
    Args args = batch.begin();
    if (words > MANY_WORDS) {
      args.expect((int) Math.min(words, (end - at) / SHORTEST_WORD));
    }
    for (long left = words; left > 0; left--) {
      long word = bulkHeader(at, end);
      if (word == INCOMPLETE || word + number + 2 > end) {
        if (batch.size() == 0) {
          skimmed = at - start;
          wordsLeft = left;
          skim(start, end);
        }
        return INCOMPLETE;
      }
      args.add(word, (int) number);
      at = word + number + 2;
      if (Mem.getUnsignedShort(at - 2) != CRLF) {
        throw malformed("invalid CRLF in request");
      }
    }
    batch.add(identify(args), at, (int) (at - start));
    return at;
  }

  private @Nullable Command identify(Args args) {
    Command command = args.count() == 0 ? null : table.find(args);
    boolean unwrapped = command != null && command.is(Flag.WRAPPER) && ExactlyOnce.unwrap(args);
    return unwrapped ? table.find(args) : command;
  }

  /** Returns whether the unfinished request is now whole. */
  private boolean skim(long start, long end) {
    for (; wordsLeft > 0; wordsLeft--) {
      long word = bulkHeader(start + skimmed, end);
      if (word == INCOMPLETE) {
        return false;
      }
      skimmed = word + number + 2 - start;
      if (skimmed > longestRequest) {
        throw malformed("the request is longer than " + longestRequest + " bytes");
      }
    }
    return start + skimmed <= end;
  }

  private long bulkHeader(long at, long end) {
    if (at >= end) {
      return INCOMPLETE;
    }
    if (Mem.getByte(at) != '$') {
      throw malformed("expected '$', got '" + (char) Mem.getUnsignedByte(at) + "'");
    }
    long next = header(at, end, "bulk");
    if (next != INCOMPLETE) {
      int longest = trusted ? Store.LONGEST_STRING : LONGEST_WORD_UNAUTHENTICATED;
      checkLimit(number < 0 ? Long.MAX_VALUE : number, longest, Store.LONGEST_STRING, "bulk");
    }
    return next;
  }

  /** Reads a mark, a number and a line end. Returns the address after them. */
  private long header(long mark, long end, String what) {
    if (mark + 5 <= end) {
      int next = Mem.getInt(mark + 1); // Nearly every number has one digit or two.
      int first = (next & 0xff) - '0';
      int second = (next >>> 8 & 0xff) - '0';
      if (isDigit(first) && (next >>> 8 & 0xffff) == CRLF) {
        number = first;
        return mark + 4;
      }
      if (isDigit(first) && isDigit(second) && next >>> 16 == CRLF) {
        number = first * 10L + second;
        return mark + 5;
      }
    }
    return longHeader(mark, end, what);
  }

  private static boolean isDigit(int value) {
    return value >= 0 && value <= 9;
  }

  private long longHeader(long mark, long end, String what) {
    long first = mark + 1 < end && Mem.getByte(mark + 1) == '-' ? mark + 2 : mark + 1;
    long value = 0;
    for (long at = first; at + 1 < end; at++) {
      int digit = Mem.getByte(at) - '0';
      if (isDigit(digit) && at - first < MOST_DIGITS) {
        value = value * 10 + digit;
      } else if (at > first && Mem.getUnsignedShort(at) == CRLF) {
        number = first == mark + 1 ? value : -value;
        return at + 2;
      } else {
        throw malformed("invalid " + what + " length");
      }
    }
    return INCOMPLETE;
  }

  private static void checkLimit(long value, long limit, long trustedLimit, String what) {
    if (value > limit) {
      throw malformed((value > trustedLimit ? "invalid " : "unauthenticated ") + what + " length");
    }
  }

  private long inline(long start, long end, Batch batch) {
    long newline = Mem.indexOf(start, Math.min(end, start + InlineCommand.MAX_BYTES), '\n');
    if (newline < 0) {
      if (end - start >= InlineCommand.MAX_BYTES) {
        throw malformed("too big inline request");
      }
      return INCOMPLETE;
    }
    byte[] line = Mem.toBytes(start, (int) (newline - start));
    List<byte[]> words;
    try {
      words = InlineCommand.split(line, 0, line.length);
    } catch (RespException e) {
      throw malformed("unbalanced quotes in request");
    }
    Args args = batch.begin();
    words.forEach(word -> args.add(batch.keep(word), word.length));
    if (isHttp(args)) {
      throw malformed("this port does not speak HTTP");
    }
    batch.add(identify(args), newline + 1, 0);
    return newline + 1;
  }

  /** A web page can make a browser post to this port, with commands as the body. */
  private static boolean isHttp(Args args) {
    boolean requestLine =
        args.count() == 3 && args.text(1, 1).equals("/") && args.text(2, 7).equals("HTTP/1.");
    return requestLine || (args.count() > 0 && (args.is(0, "host:") || args.is(0, "post")));
  }

  private static CommandException malformed(String why) {
    return CommandException.error("Protocol error: " + why);
  }
}
