package io.holdfast.node.forward;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Reply;
import io.holdfast.node.memory.Buffer;

/** How to answer the forwarded commands of a front end other than RESP's, on any worker. */
public interface Dialect {
  /** Whether an error in reply to this would leave the client out of step, so that it must go. */
  boolean errorEndsConnection(Args args);

  /** Returns what writes this request's reply, or its error, to {@code out}. */
  Reply replyTo(Args args, Buffer out);
}
