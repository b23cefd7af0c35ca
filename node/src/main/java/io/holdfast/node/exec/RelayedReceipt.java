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
  private boolean covers;
  private @Nullable Receipt awaited;

  /** Says whether the sender will confirm the reply to the command that runs next. */
  public void setPromised(boolean promised) {
    this.promised = promised;
    covers = false;
  }

  public void confirm() {
    settle(true);
  }

  @Override
  public void discard() {
    settle(false);
  }

  /** Returns the session's, if its sender will confirm the reply to the running command. */
  static @Nullable RelayedReceipt promisedOn(Session session) {
    RelayedReceipt receipt = session.stateIfAny(RelayedReceipt.class);
    return receipt != null && receipt.promised ? receipt : null;
  }

  /** Whether the running command is a pop that will be undone unless its reply is confirmed. */
  static boolean coversCommand(Session session) {
    RelayedReceipt receipt = promisedOn(session);
    return receipt != null && receipt.covers;
  }

  void await(Receipt receipt) {
    confirm(); // The client has gone on to another pop, so it has had the last reply.
    awaited = receipt;
    covers = true;
  }

  private void settle(boolean sent) {
    if (awaited != null) {
      awaited.settle(sent);
      awaited = null;
    }
  }
}
