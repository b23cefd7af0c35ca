package io.holdfast.node.memcached;

import static java.nio.charset.StandardCharsets.US_ASCII;

/** How an operation ended, in the words of each protocol. */
enum Status {
  STORED("STORED", "HD", 0, ""),
  DELETED("DELETED", "HD", 0, ""),
  OK("OK", "HD", 0, ""),
  /** A read found nothing. */
  MISS("END", "EN", 1, "Not found"),
  NOT_FOUND("NOT_FOUND", "NF", 1, "Not found"),
  EXISTS("EXISTS", "EX", 2, "Data exists for key."),
  NOT_ADDED("NOT_STORED", "NS", 2, "Data exists for key."),
  NOT_REPLACED("NOT_STORED", "NS", 1, "Not found"),
  NOT_STORED("NOT_STORED", "NS", 5, "Not stored."),
  TOO_LARGE("SERVER_ERROR object too large for cache", 3, "Too large."),
  MALFORMED("CLIENT_ERROR bad command line format", 4, "Invalid arguments"),
  NOT_A_NUMBER(
      "CLIENT_ERROR cannot increment or decrement non-numeric value",
      6,
      "Non-numeric server-side value for incr or decr"),
  UNAUTHENTICATED("CLIENT_ERROR unauthenticated", 0x20, "Auth failure."),
  WRONG_PASSWORD("CLIENT_ERROR authentication failure", 0x20, "Auth failure."),
  UNKNOWN_STATISTICS("ERROR", 1, "Not found"),
  UNKNOWN_COMMAND("ERROR", 0x81, "Unknown command"),
  OUT_OF_MEMORY("SERVER_ERROR out of memory storing object", 0x82, "Out of memory");

  @SuppressWarnings("ImmutableEnumChecker") // Only ever copied from.
  final byte[] text;

  @SuppressWarnings("ImmutableEnumChecker")
  final byte[] meta;

  @SuppressWarnings("ImmutableEnumChecker")
  final byte[] message;

  final int code;

  Status(String text, String meta, int code, String message) {
    this.text = (text + "\r\n").getBytes(US_ASCII);
    this.meta = meta.getBytes(US_ASCII);
    this.code = code;
    this.message = message.getBytes(US_ASCII);
  }

  Status(String error, int code, String message) {
    this(error, error, code, message);
  }

  boolean isSuccess() {
    return code == 0;
  }

  boolean isError() {
    return compareTo(TOO_LARGE) >= 0;
  }
}
