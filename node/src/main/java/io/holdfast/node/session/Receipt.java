package io.holdfast.node.session;

/** Hears, once and on the client's own thread, what became of a reply. */
public interface Receipt {
  /** {@code sent} says whether the operating system took the reply for a client that was there. */
  void settle(boolean sent);
}
