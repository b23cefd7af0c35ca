package io.holdfast.node.cluster;

import io.holdfast.protocol.cluster.DiskFault;
import org.jspecify.annotations.Nullable;

/**
 * What the shell tells a machine about the node's files. A stall is not among them: the machine
 * finds it from {@link NodeEvent.Tick#diskWait}.
 */
public sealed interface DiskEvent extends NodeEvent {

  /** {@code durability} or {@code min-replicas-to-write} has changed. */
  record Configured(WritePolicy policy) implements DiskEvent {}

  /** Loading has come this far. */
  record Loading(int percent) implements DiskEvent {}

  /**
   * The store holds what {@link MachineConfig#files} describes, or what is left after {@link
   * DiskAction.CutBack}. Not raised for a node that starts with no files.
   *
   * @param layout the store's; null if it has no keys
   */
  record Loaded(@Nullable SlotLayout layout) implements DiskEvent {}

  /**
   * Comes in place of {@link Loaded}. Leave the files as they are from here on. The next full sync
   * or {@link NodeAction.Lead} writes new ones before it acknowledges anything.
   *
   * @param where the file, the offset and what is wrong there
   * @param salvaged the store holds all that came before the damage; otherwise it is empty
   */
  record Damaged(String where, boolean salvaged) implements DiskEvent {}

  /**
   * The files do not reach back as far as {@link DiskAction.CutBack} asked. Nothing has changed.
   */
  record CutBackDeclined() implements DiskEvent {}

  /** Completes one {@link DiskAction.SetDurability}. Each gets its own, in order. */
  record DurabilitySet() implements DiskEvent {}

  /**
   * The disk is full or has failed. A full disk goes on acknowledging what fits the space that was
   * kept back. A failed one acknowledges nothing more, and its run is marked {@link
   * StoredCopy.Ending#FAILED} if any way to do so is left. Raise it at the start too, if the last
   * run ended so.
   */
  record Faulted(DiskFault fault) implements DiskEvent {}

  /** There is room again, or the shell has written the files anew after a failure. */
  record Recovered() implements DiskEvent {}
}
