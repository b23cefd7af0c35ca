package io.holdfast.ops.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.HttpResponseStatus;

/** The answer to a request. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
public record Page(HttpResponseStatus status, String type, byte[] body) {
  static Page of(String type, byte[] body) {
    return new Page(HttpResponseStatus.OK, type, body);
  }

  static Page line(HttpResponseStatus status, String text) {
    return new Page(status, "text/plain; charset=utf-8", (text + "\n").getBytes(UTF_8));
  }
}
