package io.holdfast.node.exec;

import io.holdfast.node.session.Receipt;
import io.holdfast.node.session.Session;
import org.jspecify.annotations.Nullable;

/**
 * On a forwarding link: a reply counts as sent only when the node at the other end says that it has
 * passed it on to its client. That node has one such reply outstanding at a time.
 */
public final class RelayedReceipt implements Session.State {
  private boolean promised;
  private @Nullable Receipt awaited;

  /** Says whether the sender will confirm the reply to the command that runs next. */
  public void setPromised(boolean promised) {
    this.promised = promised;
  }

  public void confirm() {
    settle(true);
  }

  @Override
  public void discard() {
    settle(false);
  }

  boolean isPromised() {
    return promised;
  }

  void await(Receipt receipt) {
    confirm(); // The client has gone on to another pop, so it has had the last reply.
    awaited = receipt;
  }

  private void settle(boolean sent) {
    if (awaited != null) {
      awaited.settle(sent);
      awaited = null;
    }
  }
}
