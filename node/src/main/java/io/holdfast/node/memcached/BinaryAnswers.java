package io.holdfast.node.memcached;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;

/** Binary replies. A quiet read says nothing of a miss, and a quiet write nothing of success. */
final class BinaryAnswers implements Answers {
  private static final int TEMPORARY_FAILURE = 0x86;

  @Override
  public void status(Buffer out, Request request, Status status, long token) {
    if (request.has(Request.QUIET) && (status.isSuccess() || status == Status.MISS)) {
      return;
    }
    if (status == Status.MISS && request.has(Request.WITH_KEY)) {
      Packet.respond(out, request, status.code, 0, request.keyLength, 0, 0);
      out.append(request.key, request.keyLength);
    } else {
      Packet.respond(out, request, status.code, 0, 0, status.message.length, token);
      out.append(status.message);
    }
  }

  @Override
  public void item(Buffer out, Request request, Entry entry, Sighting sighting) {
    int keyLength = request.has(Request.WITH_KEY) ? request.keyLength : 0;
    int length = request.has(Request.WITH_VALUE) ? entry.valueLength() : 0;
    Packet.respond(out, request, 0, Integer.BYTES, keyLength, length, Tokens.of(entry));
    out.appendInt(Integer.reverseBytes(entry.flags()));
    out.append(request.key, keyLength);
    out.append(entry.valueAddress(), length);
  }

  @Override
  public void number(Buffer out, Request request, Entry entry, Sighting sighting, long number) {
    if (!request.has(Request.QUIET)) {
      Packet.respond(out, request, 0, 0, 0, Long.BYTES, Tokens.of(entry));
      Mem.putLong(out.extend(Long.BYTES), Long.reverseBytes(number));
    }
  }

  @Override
  public void failure(Buffer out, Request request, String reason) {
    Packet.respond(out, request, TEMPORARY_FAILURE, 0, 0, reason.length(), 0);
    out.append(reason.getBytes(ISO_8859_1));
  }

  /** A success that carries text, such as a statistic and its name. */
  static void text(Buffer out, Request request, String key, String value) {
    Packet.respond(out, request, 0, 0, key.length(), value.length(), 0);
    out.append((key + value).getBytes(ISO_8859_1));
  }
}
