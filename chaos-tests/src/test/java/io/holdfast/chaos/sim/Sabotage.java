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
  REPLICA_LEASE,
  /** A source answers reads of paused slots. */
  PAUSED_READS,
  /** A move's target reports the slots as arrived before its replicas have them. */
  ARRIVAL,
  /** A source reports its slots as paused before its replicas have paused them. */
  PAUSE,
  /** A master declares its leftovers deleted, and keeps them. */
  SWEEP,
  /** A near cache serves on after its lease has run out. */
  NEAR_LEASE,
  /** A master answers writes without waiting for the near caches that hold the key. */
  NEAR_RECALL,
  /** A master steps down without waiting for its near caches. */
  NEAR_HANDOVER,
  /** A source reports its slots as paused without waiting for its near caches. */
  NEAR_MOVE,
  /** A node that is to flush each write acknowledges it unflushed. */
  FLUSH,
  /** A node replays frames that are torn or damaged. */
  CHECKSUM,
  /** A node takes a reboot for the crash of its process. */
  BOOT_TEST
}
