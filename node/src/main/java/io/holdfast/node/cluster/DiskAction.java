package io.holdfast.node.cluster;

import io.holdfast.protocol.cluster.Durability;

/**
 * What a machine asks of the node's files. No worker or control thread waits for any of it.
 *
 * <p>One rule holds throughout, since a restarted node takes its place in the in-sync set on the
 * word of its files: <em>files that name a {@link StoredCopy.Run} hold all that it has
 * acknowledged</em>, flushed if they say {@code FLUSHING} and at least written otherwise.
 */
public sealed interface DiskAction extends NodeAction {

  /**
   * Acknowledge at this level, and raise {@link DiskEvent.DurabilitySet} once the files say so. A
   * last copy asks for {@code FLUSH} although the setting is {@code log}.
   *
   * <ul>
   *   <li>To {@code FLUSH}: before the next action, acknowledge only what is flushed. Then mark the
   *       run, and flush.
   *   <li>From {@code FLUSH} to {@code LOG}: flush the mark, and only then acknowledge on writing.
   *   <li>To {@code MEMORY}: remove the files for good, and only then acknowledge without them.
   *   <li>From {@code MEMORY}: write new files, while writes go on. Name the run in them only once
   *       the disk is waited for and has caught up.
   * </ul>
   */
  record SetDurability(Durability level) implements DiskAction {}

  /**
   * The log has committed up to here, so a snapshot at or before this offset may replace the one
   * before it. A full sync or a cut voids what was said earlier.
   */
  record Committed(long offset) implements DiskAction {}

  /**
   * The data is at rest, and its end never committed. Cut the files at this offset for good, empty
   * the store and load them again, with the events of a start. Or raise {@link
   * DiskEvent.CutBackDeclined}.
   */
  record CutBack(long offset) implements DiskAction {}

  /**
   * The files that the node started with may be the only copy of something. When new ones replace
   * them, move them aside and log where to.
   */
  record KeepOldFiles() implements DiskAction {}
}
