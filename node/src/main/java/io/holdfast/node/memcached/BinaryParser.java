package io.holdfast.node.memcached;

import static io.holdfast.node.memcached.Parser.INCOMPLETE;
import static io.holdfast.node.memcached.Request.QUIET;
import static io.holdfast.node.memcached.Request.TOUCH;
import static io.holdfast.node.memcached.Request.WITH_KEY;
import static io.holdfast.node.memcached.Request.WITH_TOKEN;
import static io.holdfast.node.memcached.Request.WITH_VALUE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.memcached.Request.Mode;
import io.holdfast.node.memory.Mem;
import java.util.Arrays;

/** Parses binary packets. One that is malformed is refused and passed over by its length. */
final class BinaryParser {
  /** What an opcode does, and the parts that its packet has. */
  private enum Kind {
    READ(0, true, false),
    READ_AND_TOUCH(4, true, false),
    STORE(8, true, true),
    EXTEND(0, true, true),
    DELETE(0, true, false),
    COUNT(20, true, false),
    FLUSH(4, false, false),
    NOOP(0, false, false),
    VERSION(0, false, false),
    QUIT(0, false, false),
    STATS(0, false, false),
    MECHANISMS(0, false, false),
    LOGIN(0, true, true),
    UNKNOWN(0, false, false);

    final int extras;
    final boolean hasKey;
    final boolean hasValue;

    Kind(int extras, boolean hasKey, boolean hasValue) {
      this.extras = extras;
      this.hasKey = hasKey;
      this.hasValue = hasValue;
    }
  }

  private record Opcode(Kind kind, Mode mode, int options) {}

  private static final Opcode[] OPCODES = new Opcode[256];
  private static final byte[] PLAIN = "PLAIN".getBytes(US_ASCII);

  /** As a counter's ttl: do not create it. */
  private static final int MUST_EXIST = -1;

  static {
    Arrays.fill(OPCODES, new Opcode(Kind.UNKNOWN, Mode.SET, 0));
    int read = WITH_VALUE | WITH_TOKEN;
    declare(0x00, 0x09, Kind.READ, Mode.SET, read);
    declare(0x0c, 0x0d, Kind.READ, Mode.SET, read | WITH_KEY);
    declare(0x1d, 0x1e, Kind.READ_AND_TOUCH, Mode.SET, read | TOUCH);
    declare(0x23, 0x24, Kind.READ_AND_TOUCH, Mode.SET, read | TOUCH | WITH_KEY);
    declare(0x01, 0x11, Kind.STORE, Mode.SET, WITH_TOKEN);
    declare(0x02, 0x12, Kind.STORE, Mode.ADD, WITH_TOKEN);
    declare(0x03, 0x13, Kind.STORE, Mode.REPLACE, WITH_TOKEN);
    declare(0x0e, 0x19, Kind.EXTEND, Mode.APPEND, WITH_TOKEN);
    declare(0x0f, 0x1a, Kind.EXTEND, Mode.PREPEND, WITH_TOKEN);
    declare(0x05, 0x15, Kind.COUNT, Mode.INCREMENT, WITH_TOKEN);
    declare(0x06, 0x16, Kind.COUNT, Mode.DECREMENT, WITH_TOKEN);
    declare(0x04, 0x14, Kind.DELETE, Mode.SET, 0);
    declare(0x08, 0x18, Kind.FLUSH, Mode.SET, 0);
    declare(0x07, 0x17, Kind.QUIT, Mode.SET, 0);
    OPCODES[0x1c] = new Opcode(Kind.READ_AND_TOUCH, Mode.SET, TOUCH | WITH_TOKEN);
    OPCODES[0x0a] = new Opcode(Kind.NOOP, Mode.SET, 0);
    OPCODES[0x0b] = new Opcode(Kind.VERSION, Mode.SET, 0);
    OPCODES[0x10] = new Opcode(Kind.STATS, Mode.SET, 0);
    OPCODES[0x20] = new Opcode(Kind.MECHANISMS, Mode.SET, 0);
    OPCODES[0x21] = new Opcode(Kind.LOGIN, Mode.SET, 0);
  }

  private BinaryParser() {}

  static void parse(Parser parser, long start) {
    long at = start;
    while (at != INCOMPLETE && at + Packet.HEADER_BYTES <= parser.end && parser.hasRoom()) {
      at = Packet.isRequest(at) ? packet(parser, at) : parser.quit(parser.end);
    }
  }

  private static void declare(int code, int quietCode, Kind kind, Mode mode, int options) {
    OPCODES[code] = new Opcode(kind, mode, options);
    int unwanted = (options & WITH_VALUE) == 0 ? WITH_TOKEN : 0;
    OPCODES[quietCode] = new Opcode(kind, mode, (options & ~unwanted) | QUIET);
  }

  private static long packet(Parser parser, long packet) {
    Opcode opcode = OPCODES[Packet.opcode(packet)];
    Kind kind = opcode.kind();
    Request request = parser.begin(Dialect.BINARY, opcode.options());
    request.setMode(opcode.mode());
    request.setEcho(Packet.opcode(packet), Packet.opaque(packet));
    long extras = packet + Packet.HEADER_BYTES;
    long key = extras + Packet.extrasLength(packet);
    long value = key + Packet.keyLength(packet);
    long next = extras + Packet.bodyLength(packet);
    if (value > next) {
      return parser.quit(parser.answer(Status.UNKNOWN_COMMAND, parser.end));
    }
    if (!parser.authenticated && !admitsAnonymous(kind, next - packet)) {
      return parser.quit(parser.answer(Status.UNAUTHENTICATED, parser.end));
    }
    if (kind == Kind.UNKNOWN) {
      return parser.answer(Status.UNKNOWN_COMMAND, next);
    }
    if (!isWellFormed(kind, key - extras, value - key, next - value)) {
      return parser.answer(Status.MALFORMED, next);
    }
    if (value > parser.end) {
      return INCOMPLETE;
    }
    request.setKey(key, (int) (value - key));
    if (Packet.token(packet) != 0) {
      request.compareWith(Packet.token(packet));
    }
    return submit(parser, kind, extras, value, next);
  }

  private static boolean admitsAnonymous(Kind kind, long length) {
    return (kind == Kind.LOGIN || kind == Kind.MECHANISMS || kind == Kind.VERSION)
        && length <= Parser.LONGEST_UNAUTHENTICATED;
  }

  private static boolean isWellFormed(Kind kind, long extras, long key, long value) {
    return (extras == kind.extras || (kind == Kind.FLUSH && extras == 0))
        && (kind.hasKey == key > 0 || kind == Kind.STATS)
        && key <= Request.LONGEST_KEY
        && (kind.hasValue || value == 0);
  }

  private static long submit(Parser parser, Kind kind, long extras, long value, long next) {
    Request request = parser.request;
    Operations operations = parser.operations;
    return switch (kind) {
      case READ -> parser.submit(operations.fetch, next);
      case READ_AND_TOUCH, FLUSH -> {
        request.setTtl(request.key > extras ? Packet.getInt(extras) : 0);
        yield parser.submit(kind == Kind.FLUSH ? operations.flush : operations.fetch, next);
      }
      case STORE -> {
        request.setFlags(Packet.getInt(extras));
        request.setTtl(Packet.getInt(extras + 4));
        if (request.has(Request.COMPARE)) {
          request.setMode(Mode.SET);
        }
        yield parser.submitValue(value, next - value, next);
      }
      case EXTEND -> parser.submitValue(value, next - value, next);
      case DELETE -> parser.submit(operations.delete, next);
      case COUNT -> {
        request.setDelta(Packet.getLong(extras));
        request.setInitial(Packet.getLong(extras + 8));
        request.setCreatedTtl(Packet.getInt(extras + 16));
        request.add(request.createdTtl() == MUST_EXIST ? 0 : Request.CREATE);
        yield parser.submit(operations.count, next);
      }
      case NOOP -> parser.answer(Status.OK, next);
      case QUIT -> parser.quit(parser.answer(Status.OK, next));
      case VERSION -> parser.say(Statistics.VERSION, next);
      case STATS -> parser.submit(operations.stats, next);
      case MECHANISMS -> parser.say("PLAIN", next);
      case LOGIN -> login(parser, value, next);
      case UNKNOWN -> parser.answer(Status.UNKNOWN_COMMAND, next);
    };
  }

  /** SASL PLAIN (RFC 4616): an identity, a name and the password, with a zero between each two. */
  private static long login(Parser parser, long value, long next) {
    Request request = parser.request;
    if (next - value > Parser.LONGEST_UNAUTHENTICATED) {
      return parser.answer(Status.WRONG_PASSWORD, next);
    }
    if (next > parser.end) {
      return INCOMPLETE;
    }
    long first = Mem.indexOf(value, next, 0);
    long second = first < 0 ? -1 : Mem.indexOf(first + 1, next, 0);
    if (second < 0 || !Arrays.equals(Mem.toBytes(request.key, request.keyLength), PLAIN)) {
      return parser.answer(Status.WRONG_PASSWORD, next);
    }
    request.setKey(first + 1, (int) (second - first - 1));
    request.setValue(second + 1, (int) (next - second - 1));
    return parser.submit(parser.operations.login, next);
  }
}
