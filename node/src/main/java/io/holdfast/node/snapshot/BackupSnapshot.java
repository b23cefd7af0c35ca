package io.holdfast.node.snapshot;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.command.Reply;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.server.Worker;
import io.holdfast.node.state.ReplicatedState;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.MovingKeys;
import io.holdfast.node.store.Store;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * A {@link SnapshotQueue} that a client reads. It has the keys of the shard's own slots, and its
 * {@link PortableState}.
 *
 * <p>Writers pause while a snapshot's queue is long. So a reader that stalls loses its backup.
 */
final class BackupSnapshot implements AutoCloseable {
  private static final long REPLY_BYTES = 1 << 20;
  private static final long LONGEST_STALL = SECONDS.toNanos(60);
  private static final long LONGEST_STALL_OF_WRITERS = SECONDS.toNanos(2);
  private static final long REVIEW_MILLIS = 250;

  private final AtomicLongArray keys = new AtomicLongArray(Store.DATABASES);
  private final SnapshotQueue queue;
  private final Future<?> reviews;

  /** The piece that is being sent, and how much of it has been. */
  private @Nullable Buffer piece;

  private long sent;
  private long readAt = System.nanoTime();
  private boolean closed;

  /** The snapshot is of this moment, at which the caller holds every partition. */
  BackupSnapshot(Worker worker, Keyspace keyspace, List<SlotRange> slots, boolean payloads) {
    BitSet owned = SlotRange.toBits(slots);
    MovingKeys.Test wanted =
        owned.cardinality() == Slots.COUNT
            ? (_, _) -> true
            : (key, length) -> owned.get(KeySlot.of(key, length));
    List<ReplicatedState> states = List.of(new PortableState(worker.engine()));
    queue =
        new SnapshotQueue(
            worker,
            keyspace,
            states,
            wanted,
            keys::addAndGet,
            out -> payloads ? new PayloadEncoder(out) : new ValueEncoder(out)::encode);
    reviews =
        worker
            .loop()
            .scheduleWithFixedDelay(this::review, REVIEW_MILLIS, REVIEW_MILLIS, MILLISECONDS);
  }

  /**
   * Writes the next bytes, which are none if the walk has yet to add any and nil at the end, and
   * then how many keys of each database have been reached.
   */
  synchronized void writeNext(Reply reply) {
    if (closed) {
      throw new CommandException("TRYAGAIN the backup was given up, since it was read too slowly");
    }
    readAt = System.nanoTime();
    reply.array(2);
    if (piece == null && queue.isDrained()) {
      reply.nil();
    } else {
      try (Buffer bytes = new Buffer()) {
        gather(bytes);
        reply.bulk(bytes.address(), (int) bytes.size());
      }
    }
    reply.array(Store.DATABASES);
    for (int db = 0; db < Store.DATABASES; db++) {
      reply.integer(keys.get(db));
    }
  }

  private void gather(Buffer bytes) {
    bytes.ensure(REPLY_BYTES);
    while (bytes.size() < REPLY_BYTES && (piece != null || (piece = queue.poll()) != null)) {
      long length = Math.min(piece.size() - sent, REPLY_BYTES - bytes.size());
      bytes.append(piece.address() + sent, length);
      sent += length;
      if (sent == piece.size()) {
        dropPiece();
      }
    }
  }

  private synchronized void review() {
    if (System.nanoTime() - readAt
        > (queue.isBehind() ? LONGEST_STALL_OF_WRITERS : LONGEST_STALL)) {
      close();
    }
  }

  private void dropPiece() {
    if (piece != null) {
      piece.close();
      piece = null;
      sent = 0;
    }
  }

  synchronized boolean isClosed() {
    return closed;
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      reviews.cancel(false);
      dropPiece();
      queue.close();
    }
  }
}
