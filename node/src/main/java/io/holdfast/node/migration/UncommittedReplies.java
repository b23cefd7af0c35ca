package io.holdfast.node.migration;

import io.holdfast.node.command.Args;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.text.RespWriter;
import org.jspecify.annotations.Nullable;

/**
 * The reply records that a move's source keeps back until its own in-sync set has them.
 *
 * <p>Keys may leave sooner, because a target deletes them if the move is rolled back. Records name
 * no slot, so a target keeps them whatever the outcome, and must never be given one for a write
 * that a failover of the source could still undo.
 */
final class UncommittedReplies implements AutoCloseable {
  private final ReplicationLog log;
  private final RespWriter newer = new RespWriter(new Buffer());

  /** The records that may leave once the log has committed up to {@code lapEnd}. */
  private @Nullable Buffer lap;

  private long lapEnd;
  private boolean closed;

  /** Starts with the node's whole table. The caller holds every partition. */
  UncommittedReplies(Engine engine) {
    this.log = engine.log();
    engine.shardState().replyRecords().writeTo(newer);
  }

  /** Adds a record that is already in the log, from any thread. */
  synchronized void add(Args record) {
    if (!closed) {
      record.writeTo(newer);
    }
  }

  /** Returns records that have committed, which the caller closes, or null if none has yet. */
  synchronized @Nullable Buffer poll() {
    if (lap == null && !newer.buffer().isEmpty()) {
      lap = newer.buffer().detach();
      lapEnd = log.tail();
    }
    if (log.committed() < lapEnd) {
      return null;
    }
    Buffer committed = lap;
    lap = null;
    return committed;
  }

  synchronized boolean isEmpty() {
    return lap == null && newer.buffer().isEmpty();
  }

  @Override
  public synchronized void close() {
    closed = true;
    newer.buffer().close();
    if (lap != null) {
      lap.close();
      lap = null;
    }
  }
}
