package io.holdfast.node.memcached;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import java.util.Base64;

/** Meta replies: a code, then what each of the request's flags asks for, in the order asked. */
final class MetaAnswers implements Answers {
  private static final byte[] VALUE = "VA ".getBytes(US_ASCII);
  private static final byte[] NO_EXPIRY = "-1".getBytes(US_ASCII);

  @Override
  public void status(Buffer out, Request request, Status status, long token) {
    if (status.isError()) {
      out.append(status.text);
      return;
    }
    if (request.has(Request.QUIET) && (status.isSuccess() || status == Status.MISS)) {
      return;
    }
    out.append(status.meta);
    long end = request.meta + request.metaLength;
    for (long at = Line.skipBlanks(request.meta, end); at < end; ) {
      long next = Line.endOfWord(at, end);
      if (Mem.getByte(at) == 'c' && request.has(Request.WITH_TOKEN) && isStore(status)) {
        number(out, 'c', token);
      } else {
        echo(out, request, at, next);
      }
      at = Line.skipBlanks(next, end);
    }
    TextAnswers.endLine(out);
  }

  @Override
  public void item(Buffer out, Request request, Entry entry, Sighting sighting) {
    head(out, request, entry, sighting);
    if (Tokens.has(entry, Tokens.WON) && !sighting.won) {
      flag(out, 'Z');
    }
    if (Tokens.has(entry, Tokens.STALE)) {
      flag(out, 'X');
    }
    if (sighting.won) {
      flag(out, 'W');
    }
    body(out, request, entry);
  }

  @Override
  public void number(Buffer out, Request request, Entry entry, Sighting sighting, long number) {
    if (!request.has(Request.QUIET) || sighting.created) {
      head(out, request, entry, sighting);
      body(out, request, entry);
    }
  }

  @Override
  public void failure(Buffer out, Request request, String reason) {
    TextAnswers.serverError(out, reason);
  }

  private static boolean isStore(Status status) {
    return status != Status.MISS && status != Status.DELETED;
  }

  private static void head(Buffer out, Request request, Entry entry, Sighting sighting) {
    if (request.has(Request.WITH_VALUE)) {
      out.append(VALUE);
      Decimals.append(out, entry.valueLength());
    } else {
      out.append(Status.OK.meta);
    }
    long expiry = sighting.expiry; // A flag sees only the changes made by those before it.
    long end = request.meta + request.metaLength;
    for (long at = Line.skipBlanks(request.meta, end); at < end; ) {
      long next = Line.endOfWord(at, end);
      switch (Mem.getByte(at)) {
        case 'T' -> expiry = Items.expiry(request.ttl(), sighting.now);
        case 'N' ->
            expiry = sighting.created ? Items.expiry(request.createdTtl(), sighting.now) : expiry;
        case 't' -> timeToLive(out, expiry, sighting.now);
        case 'c' -> number(out, 'c', Tokens.of(entry));
        case 'f' -> number(out, 'f', Integer.toUnsignedLong(entry.flags()));
        case 's' -> number(out, 's', entry.valueLength());
        case 'h' -> number(out, 'h', sighting.used ? 1 : 0);
        case 'l' -> number(out, 'l', sighting.idleMillis / 1000);
        default -> echo(out, request, at, next);
      }
      at = Line.skipBlanks(next, end);
    }
  }

  private static void body(Buffer out, Request request, Entry entry) {
    TextAnswers.endLine(out);
    if (request.has(Request.WITH_VALUE)) {
      out.append(entry.valueAddress(), entry.valueLength());
      TextAnswers.endLine(out);
    }
  }

  /** Answers the flags that every reply carries: the opaque word and the key. */
  private static void echo(Buffer out, Request request, long flag, long end) {
    if (Mem.getByte(flag) == 'O') {
      out.appendByte(' ');
      out.append(flag, end - flag);
    } else if (Mem.getByte(flag) == 'k') {
      flag(out, 'k');
      key(out, request);
      if (request.has(Request.BASE64)) {
        flag(out, 'b');
      }
    }
  }

  /** Writes the key as the client spelled it. */
  static void key(Buffer out, Request request) {
    if (request.has(Request.BASE64)) {
      out.append(Base64.getEncoder().encode(Mem.toBytes(request.key, request.keyLength)));
    } else {
      out.append(request.key, request.keyLength);
    }
  }

  private static void timeToLive(Buffer out, long expiry, long now) {
    flag(out, 't');
    if (expiry == Entry.NEVER) {
      out.append(NO_EXPIRY);
    } else {
      Decimals.append(out, Items.secondsLeft(expiry, now));
    }
  }

  private static void number(Buffer out, char flag, long value) {
    flag(out, flag);
    Decimals.append(out, value);
  }

  private static void flag(Buffer out, char flag) {
    Mem.putShort(out.extend(2), ' ' | flag << 8);
  }
}
