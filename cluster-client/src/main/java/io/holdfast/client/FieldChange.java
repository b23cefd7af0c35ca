package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;

/** What became of a hash field whose expiry was to change. */
public enum FieldChange {
  /** There is no such field. */
  MISSING,
  /** The condition did not hold, or there was no expiry to remove. */
  UNCHANGED,
  /** Its expiry was set or removed. */
  CHANGED,
  /** The time had already come, so the field was deleted. */
  DELETED;

  static FieldChange of(Resp reply) {
    return switch ((int) reply.asLong()) {
      case -2 -> MISSING;
      case 1 -> CHANGED;
      case 2 -> DELETED;
      default -> UNCHANGED;
    };
  }
}
