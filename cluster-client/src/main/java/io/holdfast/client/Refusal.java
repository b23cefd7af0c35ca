package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;

/** The errors that mean "not run; ask again", by what is to be done about them. */
enum Refusal {
  /** Not a refusal: the call's result. */
  NONE,
  /** The slot belongs to the node named. */
  MOVED,
  /** The slot is on its way to the node named, which has this key. */
  ASK,
  /** This call must wait a little. */
  LATER,
  /** The node serves nobody just now. */
  NOT_READY,
  /** The node is a replica. */
  NOT_MASTER;

  static Refusal of(Call<?> call, Resp reply) {
    if (!(reply instanceof Resp.Err error)) {
      return NONE;
    }
    return switch (error.code()) {
      case "MOVED" -> MOVED;
      case "ASK" -> ASK;
      case "TRYAGAIN" -> LATER;
      case "NOSCRIPT" -> call.command.script() == null ? NONE : LATER;
      case "LOADING", "MASTERDOWN", "CLUSTERDOWN" -> NOT_READY;
      case "READONLY" -> NOT_MASTER;
      case "UNBLOCKED" -> error.message().contains("state changed") ? NOT_MASTER : NONE;
      default -> NONE;
    };
  }
}
