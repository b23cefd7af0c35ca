package io.holdfast.node.memcached;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Reply;
import io.holdfast.node.forward.Dialect;
import io.holdfast.node.memory.Buffer;

/** What forwarding must know of memcached's replies. */
final class Forwarded implements Dialect {
  private static final ThreadLocal<MemcachedReply> LATEST = new ThreadLocal<>();

  @Override
  public boolean errorEndsConnection(Args args) {
    return new Request().at(args).has(Request.MORE);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public Reply replyTo(Args args, Buffer out) {
    MemcachedReply reply = LATEST.get();
    if (reply == null || reply.buffer() != out) {
      reply = new MemcachedReply(out);
      LATEST.set(reply);
    }
    return reply.answer(args);
  }
}
