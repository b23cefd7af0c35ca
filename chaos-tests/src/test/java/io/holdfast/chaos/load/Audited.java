package io.holdfast.chaos.load;

/** Clients of one kind that work beside a {@link Workload}, and keep their own account. */
public interface Audited extends AutoCloseable {
  /** Stops the clients, and compares their account with the cluster, which must be whole. */
  Finding finish();

  /** Tells the clients to stop, without judging. */
  @Override
  void close();
}
