package io.holdfast.node.memcached;

import io.holdfast.node.memcached.Request.Mode;
import io.holdfast.node.memory.Mem;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Parses the meta commands: a key, for {@code ms} a length, and then flags of one letter. */
final class MetaParser {
  private static final int MOST_WORDS = 19;
  private static final int LONGEST_OPAQUE = 32;
  private static final String MALFORMED = "CLIENT_ERROR bad command line format";
  private static final String BAD_TOKEN = "CLIENT_ERROR bad token in command line format";

  private final Line line;

  /** The letter after {@code M}, or 0. */
  private int mode;

  MetaParser(Line line) {
    this.line = line;
  }

  long parse(Parser parser, Verb verb, long next) {
    Request request = parser.begin(Dialect.META, 0);
    if (verb == Verb.MN) {
      return parser.say("MN", next);
    }
    int firstFlag = verb == Verb.MS ? 3 : 2;
    if (line.count() < firstFlag) {
      return parser.say(line.count() == 1 && verb != Verb.ME ? "ERROR" : MALFORMED, next);
    }
    int length = verb == Verb.MS ? line.signed32(2, 0) : 0;
    if (line.takeFailure() || length < 0) {
      return parser.say(MALFORMED, next);
    }
    String error = read(parser, verb, firstFlag);
    if (error != null) {
      return parser.say(error, verb == Verb.MS ? next + length + 2 : next);
    }
    return switch (verb) {
      case MG -> parser.submit(parser.operations.fetch, next);
      case MS -> TextParser.data(parser, next, length);
      case MD -> {
        request.remove(Request.WITH_TOKEN);
        yield parser.submit(parser.operations.delete, next);
      }
      case MA -> parser.submit(parser.operations.count, next);
      default -> parser.submit(parser.operations.describe, next);
    };
  }

  /** Fills the request from the key and the flags, or returns what is wrong with them. */
  private @Nullable String read(Parser parser, Verb verb, int firstFlag) {
    Request request = parser.request;
    if (line.length(1) > Request.LONGEST_KEY) {
      return MALFORMED;
    }
    if (line.count() > MOST_WORDS) {
      return "CLIENT_ERROR options flags" + (verb == Verb.MG ? " are too long" : " too long");
    }
    request.setKey(line.start(1), line.length(1));
    request.setDelta(1);
    String error = flags(parser, firstFlag);
    if (error != null) {
      boolean vague = verb == Verb.MD || verb == Verb.MA;
      return vague ? "CLIENT_ERROR invalid or duplicate flag" : error;
    }
    error = verb == Verb.MS ? storeMode(request) : verb == Verb.MA ? countMode(request) : null;
    for (int i = firstFlag; error == null && i < line.count(); i++) {
      if (Mem.getByte(line.start(i)) == 'O' && line.length(i) > LONGEST_OPAQUE) {
        error = "CLIENT_ERROR opaque token too long";
      }
    }
    if (firstFlag < line.count()) {
      request.meta = line.start(firstFlag);
      request.metaLength = (int) (line.end() - request.meta);
    }
    return error;
  }

  private @Nullable String flags(Parser parser, int first) {
    String error = null;
    long seen = 0;
    mode = 0;
    for (int i = first; i < line.count(); i++) {
      int letter = Mem.getByte(line.start(i));
      long bit = letter >= 'A' ? 1L << (letter - 'A') : 0;
      if ((seen & bit) != 0) {
        return "CLIENT_ERROR duplicate flag";
      }
      seen |= bit;
      int option = option(letter);
      if (option < 0) {
        return "CLIENT_ERROR invalid flag";
      }
      parser.request.add(option);
      String fault = letter == 'b' ? decodeKey(parser) : argument(parser.request, letter, i);
      error = fault != null ? fault : error;
    }
    return error;
  }

  /** The option that a flag sets, 0 for none, or -1 if there is no such flag. */
  private static int option(int letter) {
    return switch (letter) {
      case 'v' -> Request.WITH_VALUE;
      case 'c' -> Request.WITH_TOKEN;
      case 'h', 'l' -> Request.WITH_HISTORY;
      case 'q' -> Request.QUIET;
      case 'u' -> Request.NO_BUMP;
      case 'b' -> Request.BASE64;
      case 'T' -> Request.TOUCH;
      case 'N' -> Request.CREATE;
      case 'R' -> Request.RECACHE;
      case 'I' -> Request.INVALIDATE;
      case 'f', 'k', 's', 't', 'O', 'P', 'L', 'F', 'C', 'M', 'J', 'D' -> 0;
      default -> -1;
    };
  }

  /** Reads what follows a flag's letter, or returns what is wrong with it. */
  private @Nullable String argument(Request request, int letter, int word) {
    switch (letter) {
      case 'T' -> {
        request.setTtl(line.signed32(word, 1));
        request.add(request.has(Request.CREATE) ? Request.TOUCH_CREATED : 0);
      }
      case 'N' -> request.setCreatedTtl(line.signed32(word, 1));
      case 'R' -> {
        request.setRecacheTtl(line.signed32(word, 1));
        request.add(request.has(Request.TOUCH) ? Request.TOUCH_FIRST : 0);
      }
      case 'F' -> request.setFlags(line.unsigned32(word, 1));
      case 'C' -> request.compareWith(line.unsigned64(word, 1));
      case 'J' -> request.setInitial(line.unsigned64(word, 1));
      case 'D' -> request.setDelta(line.unsigned64(word, 1));
      case 'M' -> {
        if (line.length(word) != 2) {
          return "CLIENT_ERROR incorrect length for M token";
        }
        mode = Mem.getByte(line.start(word) + 1);
      }
      default -> {}
    }
    if (!line.takeFailure()) {
      return null;
    }
    return switch (letter) {
      case 'F' -> MALFORMED;
      case 'J' -> "CLIENT_ERROR invalid numeric initial value";
      case 'D' -> "CLIENT_ERROR invalid numeric delta value";
      default -> BAD_TOKEN;
    };
  }

  private @Nullable String decodeKey(Parser parser) {
    try {
      byte[] key = Base64.getDecoder().decode(line.text(1));
      parser.request.setKey(parser.batch.keep(key), key.length);
      return null;
    } catch (IllegalArgumentException e) {
      return "CLIENT_ERROR error decoding key";
    }
  }

  private @Nullable String storeMode(Request request) {
    switch (mode) {
      case 0, 'S' -> request.setMode(Mode.SET);
      case 'R' -> request.setMode(request.has(Request.COMPARE) ? Mode.SET : Mode.REPLACE);
      case 'E' -> request.setMode(Mode.ADD);
      case 'A' -> request.setMode(Mode.APPEND);
      case 'P' -> request.setMode(Mode.PREPEND);
      default -> {
        return "CLIENT_ERROR invalid mode for ms M token";
      }
    }
    if (request.mode() == Mode.ADD || (request.mode() != Mode.SET && request.token() == 0)) {
      request.remove(Request.COMPARE);
    }
    if (request.token() == 0) {
      request.remove(Request.INVALIDATE); // No item ever had that token.
    }
    return null;
  }

  private @Nullable String countMode(Request request) {
    switch (mode) {
      case 0, 'I', '+' -> request.setMode(Mode.INCREMENT);
      case 'D', '-' -> request.setMode(Mode.DECREMENT);
      default -> {
        return "CLIENT_ERROR invalid mode for ma M token";
      }
    }
    if (request.token() == 0) {
      request.remove(Request.COMPARE);
    }
    return null;
  }
}
