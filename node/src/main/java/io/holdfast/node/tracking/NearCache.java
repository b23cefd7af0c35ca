package io.holdfast.node.tracking;

import io.holdfast.node.cluster.ClientLease;
import io.holdfast.node.cluster.Recall;
import io.holdfast.node.session.Push;
import io.holdfast.node.session.Session;
import io.holdfast.node.session.Tracker;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A client's cache that serves hits only under a lease. It has a connection to itself, so that no
 * invalidation queues behind a held reply, and it outlives that until its lease has run out.
 */
public final class NearCache implements Tracker, Session.State {
  private final Tracking tracking;
  private final long id;
  private final ClientLease lease = new ClientLease();

  /** A bit for each database that it has read from. */
  private final AtomicInteger databases = new AtomicInteger();

  private volatile Session.@Nullable Link link;

  NearCache(Tracking tracking, long id, Session.Link link) {
    this.tracking = tracking;
    this.id = id;
    this.link = link;
  }

  public long id() {
    return id;
  }

  public ClientLease lease() {
    return lease;
  }

  /** See {@link ClientLease#acknowledge}. */
  public boolean acknowledge(long count) {
    boolean valid = lease.acknowledge(count);
    tracking.acknowledged();
    return valid;
  }

  /** The client serves no more hits, so nobody need wait for its lease. */
  public void release() {
    lease.release();
    tracking.acknowledged();
    discard();
  }

  public boolean isOpen() {
    return link != null;
  }

  @Override
  public Recall.@Nullable Wait invalidate(List<byte[]> keys) {
    Push message = Invalidations.push(keys);
    return lease.invalidate(System.nanoTime(), () -> send(message));
  }

  @Override
  public void discard() {
    link = null;
  }

  void noteReadFrom(int db) {
    if (!hasReadFrom(db)) {
      databases.updateAndGet(bits -> bits | 1 << db);
    }
  }

  boolean hasReadFrom(int db) {
    return (databases.get() & 1 << db) != 0;
  }

  boolean isGone(long now) {
    return !isOpen() && lease.isOver(now);
  }

  private void send(Push message) {
    Session.Link open = link;
    if (open != null) {
      open.push(message);
    }
  }
}
