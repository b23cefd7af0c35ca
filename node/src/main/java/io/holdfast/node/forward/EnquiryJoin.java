package io.holdfast.node.forward;

import io.holdfast.node.command.Reply;
import io.holdfast.node.forward.Request.State;
import io.holdfast.node.state.ReplyRecords;
import io.holdfast.protocol.cluster.Shard;

/**
 * Asks every shard what became of a transaction, when no key says which of them it was for. Each
 * gets an empty transaction under the client's token. The one that ran the first send repeats its
 * result, and the others make sure that they never will run it.
 */
final class EnquiryJoin extends Join {
  EnquiryJoin(Forwarder forwarder, Request whole) {
    super(forwarder, whole);
    for (Shard shard : forwarder.routes().owners()) {
      addPart(shard).addFramesOf(whole);
    }
  }

  /** A result settles the matter, whatever became of the other parts. */
  @Override
  Request decisive() {
    return parts.stream()
        .filter(part -> part.state == State.ANSWERED && !ranNothing(part))
        .findFirst()
        .orElseGet(super::decisive);
  }

  @Override
  void combine(Reply out) {
    Request part = decisive();
    if (whole.queueFailed && ranNothing(part)) {
      out.error("EXECABORT Transaction discarded because of previous errors.");
    } else {
      copy(part);
    }
  }

  @Override
  boolean changedAnything(Request part) {
    return false;
  }

  private static boolean ranNothing(Request part) {
    return ReplyRecords.ranNothing(part.bytes.toBytes());
  }
}
