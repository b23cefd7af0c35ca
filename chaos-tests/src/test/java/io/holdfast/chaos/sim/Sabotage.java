package io.holdfast.chaos.sim;

/** Ways for the simulated shell to break its contract, to show that the checks would notice. */
enum Sabotage {
  NONE,
  /** A fenced replica says it has stopped, but goes on acknowledging. */
  FENCING,
  /** A master answers writes without waiting for its replicas. */
  WRITE_HOLDING,
  /** A master answers reads without waiting for the writes they show. */
  READ_HOLDING,
  /** A master serves on after its lease has run out. */
  MASTER_LEASE,
  /** A replica serves on after its lease has run out. */
  REPLICA_LEASE
}
