package io.holdfast.node.memcached;

import static io.holdfast.node.memcached.Parser.INCOMPLETE;

import io.holdfast.node.memcached.Request.Mode;
import io.holdfast.node.memory.Mem;

/**
 * Parses lines of text. A retrieval becomes one request for each key, so that each is locked,
 * prefetched and forwarded by itself, and so a batch may end in the middle of a line.
 */
final class TextParser {
  /** Enough for 65,000 of the longest keys. */
  private static final int LONGEST_LINE = 16 << 20;

  private static final int GET = (int) Line.pack("get ");
  private static final long NOREPLY = Line.pack("noreply");
  private static final long ZERO = Line.pack("0");
  private static final String BAD_TTL = "CLIENT_ERROR invalid exptime argument";
  private static final int NO_RETRIEVAL = -1;

  private final Line line = new Line();
  private final MetaParser meta = new MetaParser(line);

  /** This much of the input holds no line end, so a long line is searched only once. */
  private long searched;

  /** If the input starts among a retrieval's keys: its options and ttl. */
  private int resumedOptions = NO_RETRIEVAL;

  private int resumedTtl;

  void parse(Parser parser, long start) {
    for (long at = start; at != INCOMPLETE && at < parser.end && parser.hasRoom(); ) {
      long newline = Mem.indexOf(Math.max(at, start + searched), parser.end, '\n');
      long length = (newline < 0 ? parser.end : newline) - at;
      if (at == start) {
        searched = length;
      }
      if (length > (parser.authenticated ? LONGEST_LINE : Parser.LONGEST_UNAUTHENTICATED)
          || (newline < 0 && parser.starved)) {
        parser.begin(Dialect.TEXT, 0);
        at = parser.quit(parser.say("CLIENT_ERROR line too long", parser.end));
      } else if (newline < 0) {
        at = INCOMPLETE;
      } else {
        long end = length > 0 && Mem.getByte(newline - 1) == '\r' ? newline - 1 : newline;
        at =
            at == start && resumedOptions != NO_RETRIEVAL
                ? keys(parser, resumedOptions, resumedTtl, at, end, newline + 1)
                : command(parser, at, end, newline + 1);
      }
    }
  }

  /** The input has been consumed up to the end of this request. */
  void consumed(long bytes, Request last) {
    searched = Math.max(0, searched - bytes);
    resumedOptions = last.has(Request.MORE) ? last.options() & ~Request.MORE : NO_RETRIEVAL;
    resumedTtl = last.ttl();
  }

  private long command(Parser parser, long start, long end, long next) {
    // The usual retrieval needs only its verb: the keys are found as they are submitted.
    if (end - start > 4 && Mem.getInt(start) == GET && parser.authenticated) {
      long first = Line.skipBlanks(start + 4, end);
      if (first < end) {
        return retrieval(parser, 0, 0, first, end, next);
      }
    }
    line.split(start, end);
    Verb verb = Verb.of(line);
    if (!parser.authenticated) {
      return login(parser, verb, next);
    }
    return switch (verb) {
      case GET -> retrieval(parser, 0, 0, line.start(1), end, next);
      case GETS -> retrieval(parser, Request.WITH_TOKEN, 0, line.start(1), end, next);
      case GAT -> getAndTouch(parser, Request.TOUCH, next);
      case GATS -> getAndTouch(parser, Request.TOUCH | Request.WITH_TOKEN, next);
      case SET -> store(parser, Mode.SET, false, next);
      case CAS -> store(parser, Mode.SET, true, next);
      case ADD -> store(parser, Mode.ADD, false, next);
      case REPLACE -> store(parser, Mode.REPLACE, false, next);
      case APPEND -> store(parser, Mode.APPEND, false, next);
      case PREPEND -> store(parser, Mode.PREPEND, false, next);
      case INCR -> count(parser, Mode.INCREMENT, next);
      case DECR -> count(parser, Mode.DECREMENT, next);
      case DELETE -> delete(parser, next);
      case TOUCH -> touch(parser, next);
      case MG, MS, MD, MA, ME, MN -> meta.parse(parser, verb, next);
      case FLUSH_ALL -> flush(parser, next);
      case VERBOSITY, CACHE_MEMLIMIT -> setting(parser, verb, next);
      case LRU_CRAWLER -> metadump(parser, next);
      case STATS, VERSION, QUIT, UNKNOWN -> inquiry(parser, verb, next);
    };
  }

  private long getAndTouch(Parser parser, int options, long next) {
    int ttl = line.signed32(1, 0);
    boolean malformed = line.takeFailure();
    if (malformed || line.count() == 2) {
      parser.begin(Dialect.TEXT, 0);
      return parser.say(malformed ? BAD_TTL : "END", next);
    }
    return retrieval(parser, options, ttl, line.start(2), line.end(), next);
  }

  private static long retrieval(
      Parser parser, int options, int ttl, long first, long end, long next) {
    // While more than a key's length is left, a blank must come within it: leap to the last one.
    for (long at = first; end - at > Request.LONGEST_KEY; ) {
      long blank = at + Request.LONGEST_KEY;
      while (blank >= at && Mem.getByte(blank) != ' ') {
        blank--;
      }
      if (blank < at) {
        parser.begin(Dialect.TEXT, 0);
        return parser.answer(Status.MALFORMED, next);
      }
      at = blank + 1;
    }
    return keys(parser, options | Request.WITH_VALUE, ttl, first, end, next);
  }

  private static long keys(Parser parser, int options, int ttl, long first, long end, long next) {
    Operation read =
        options == Request.WITH_VALUE ? parser.operations.get : parser.operations.fetch;
    long at = first;
    do {
      long keyEnd = Line.endOfWord(at, end);
      long following = Line.skipBlanks(keyEnd, end);
      Request request = parser.begin(Dialect.TEXT, options | (following < end ? Request.MORE : 0));
      request.setKey(at, (int) (keyEnd - at));
      request.setTtl(ttl);
      at = parser.submit(read, following < end ? following : next);
    } while (at < end && parser.hasRoom());
    return at;
  }

  /** If only its length can be read, the value is passed over and never taken for a command. */
  private long store(Parser parser, Mode mode, boolean compare, long next) {
    Request request = beginKeyed(parser);
    int length = line.signed32(4, 0);
    if (line.takeFailure() || length < 0) {
      return parser.answer(Status.MALFORMED, next);
    }
    request.setMode(mode);
    request.setFlags(line.unsigned32(2, 0));
    request.setTtl(line.signed32(3, 0));
    if (compare) {
      request.compareWith(line.unsigned64(5, 0));
    }
    if (line.takeFailure() || request.keyLength > Request.LONGEST_KEY) {
      return parser.answer(Status.MALFORMED, next + length + 2);
    }
    return data(parser, next, length);
  }

  /** Reads the value that follows a line. */
  static long data(Parser parser, long value, int length) {
    long next = value + length + 2;
    if (next <= parser.end && Mem.getUnsignedShort(next - 2) != TextAnswers.CRLF) {
      return parser.say("CLIENT_ERROR bad data chunk", next);
    }
    return parser.submitValue(value, length, next);
  }

  private long count(Parser parser, Mode mode, long next) {
    Request request = beginKeyed(parser);
    request.setMode(mode);
    request.setDelta(line.unsigned64(2, 0));
    String error = "CLIENT_ERROR invalid numeric delta argument";
    return submitKeyed(parser, parser.operations.count, error, next);
  }

  private long touch(Parser parser, long next) {
    Request request = beginKeyed(parser);
    request.add(Request.TOUCH);
    request.setTtl(line.signed32(2, 0));
    return submitKeyed(parser, parser.operations.fetch, BAD_TTL, next);
  }

  /** Old clients send a delay of 0 after the key. */
  private long delete(Parser parser, long next) {
    Request request = beginKeyed(parser);
    if (line.count() == 2) {
      request.remove(Request.QUIET); // The key itself may be "noreply".
    }
    int extra = line.count() - (request.has(Request.QUIET) ? 3 : 2);
    if (extra > 1 || (extra == 1 && line.packed(2) != ZERO)) {
      return parser.say(
          "CLIENT_ERROR bad command line format.  Usage: delete <key> [noreply]", next);
    }
    return submitKeyed(parser, parser.operations.delete, "", next);
  }

  private long flush(Parser parser, long next) {
    Request request = begin(parser);
    if (line.count() > (request.has(Request.QUIET) ? 2 : 1)) {
      request.setTtl(line.signed32(1, 0));
    }
    return line.takeFailure()
        ? parser.say(BAD_TTL, next)
        : parser.submit(parser.operations.flush, next);
  }

  /** Verbosity has no effect: the node's log has settings of its own. */
  private long setting(Parser parser, Verb verb, long next) {
    begin(parser).setDelta(Integer.toUnsignedLong(line.unsigned32(1, 0)));
    if (line.takeFailure()) {
      return parser.answer(
          verb == Verb.VERBOSITY ? Status.MALFORMED : Status.UNKNOWN_COMMAND, next);
    }
    return verb == Verb.VERBOSITY
        ? parser.answer(Status.OK, next)
        : parser.submit(parser.operations.limit, next);
  }

  private long cachedump(Parser parser, Request request, long next) {
    if (line.count() < 4) {
      return parser.say("CLIENT_ERROR bad command line", next);
    }
    request.setFlags(line.unsigned32(2, 0));
    request.setDelta(Integer.toUnsignedLong(line.unsigned32(3, 0)));
    return line.takeFailure()
        ? parser.answer(Status.MALFORMED, next)
        : parser.submit(parser.operations.cachedump, next);
  }

  /** There is no crawler to set up, so its other subcommands are unknown. */
  private long metadump(Parser parser, long next) {
    Request request = parser.begin(Dialect.TEXT, 0);
    if (!line.text(1).equals("metadump")) {
      return parser.answer(Status.UNKNOWN_COMMAND, next);
    }
    request.setKey(line.start(2), line.length(2));
    return parser.submit(parser.operations.metadump, next);
  }

  private long inquiry(Parser parser, Verb verb, long next) {
    Request request = parser.begin(Dialect.TEXT, 0);
    if (verb == Verb.STATS) {
      if (line.count() > 1 && line.text(1).equals("cachedump")) {
        return cachedump(parser, request, next);
      }
      if (line.count() > 1) {
        request.setKey(line.start(1), line.length(1));
      }
      return parser.submit(parser.operations.stats, next);
    }
    if (verb == Verb.VERSION) {
      return parser.say("VERSION " + Statistics.VERSION, next);
    }
    // A web page can make a browser post to this port, with commands as the body.
    boolean http = line.count() == 3 && line.text(2).startsWith("HTTP/");
    return verb == Verb.QUIT || http
        ? parser.quit(next)
        : parser.answer(Status.UNKNOWN_COMMAND, next);
  }

  /** A client logs in with a {@code set} of any key to a name, a blank and the password. */
  private long login(Parser parser, Verb verb, long next) {
    Request request = parser.begin(Dialect.TEXT, 0);
    if (verb != Verb.SET) {
      return parser.answer(Status.UNAUTHENTICATED, next);
    }
    int length = line.signed32(4, 0);
    if (line.takeFailure() || length < 0 || length > Parser.LONGEST_UNAUTHENTICATED) {
      return parser.quit(parser.answer(Status.UNAUTHENTICATED, next));
    }
    long end = next + length;
    if (end + 2 > parser.end) {
      return INCOMPLETE;
    }
    long blank = Mem.indexOf(next, end, ' ');
    if (blank < 0) {
      return parser.say("CLIENT_ERROR bad authentication token format", end + 2);
    }
    request.setKey(next, (int) (blank - next));
    request.setValue(blank + 1, (int) (end - blank - 1));
    return parser.submit(parser.operations.login, end + 2);
  }

  private Request begin(Parser parser) {
    boolean quiet = line.packed(line.count() - 1) == NOREPLY;
    return parser.begin(Dialect.TEXT, quiet ? Request.QUIET : 0);
  }

  private Request beginKeyed(Parser parser) {
    Request request = begin(parser);
    request.setKey(line.start(1), line.length(1));
    return request;
  }

  private long submitKeyed(Parser parser, Operation operation, String badNumber, long next) {
    boolean malformed = line.takeFailure();
    if (parser.request.keyLength > Request.LONGEST_KEY) {
      return parser.answer(Status.MALFORMED, next);
    }
    return malformed ? parser.say(badNumber, next) : parser.submit(operation, next);
  }
}
