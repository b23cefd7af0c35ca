package io.holdfast.node.memcached;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Reply;
import io.holdfast.node.memory.Buffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Words the executor's own errors in the protocol of the request that they answer. */
final class MemcachedReply extends Reply {
  private @Nullable Args args;
  private boolean outOfStep;

  MemcachedReply(Buffer out) {
    super(out);
  }

  /** Errors answer whichever request these words show at the time. */
  MemcachedReply answer(Args args) {
    this.args = args;
    return this;
  }

  /**
   * Whether an error has ended a retrieval that has more keys. The client expects nothing more of
   * it, so the connection must close.
   */
  boolean isOutOfStep() {
    return outOfStep;
  }

  @Override
  public void error(String text) {
    Request request = new Request().at(Objects.requireNonNull(args));
    Answers answers = request.dialect().answers;
    outOfStep |= request.has(Request.MORE);
    if (text.startsWith("OOM ")) {
      answers.status(out, request, Status.OUT_OF_MEMORY, 0);
    } else {
      answers.failure(out, request, text.replaceAll("[\r\n]", " "));
    }
  }
}
