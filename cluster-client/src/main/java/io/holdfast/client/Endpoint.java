package io.holdfast.client;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.link.Backoff;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One node in one role: the connection that all callers share, and the calls waiting for it. It
 * lives on the I/O thread; callers read only its volatile fields.
 *
 * <p>Calls keep their order. Those that a node refuses, or leaves unanswered when the connection
 * breaks, go back to the front of the backlog, and nothing is sent until they have.
 *
 * <p>A silent connection takes no more calls, and a second one is dialled. Only if the node answers
 * on the second while the first stays silent is the first given up. So a node that is busy with a
 * long command costs no write its reply, and a dead one is left to the sentinels to replace.
 */
final class Endpoint implements Connection.Owner {
  private static final int RETIREMENT_TICKS = 20;
  private static final int MAX_PATIENCE_TICKS = 64 * Connection.SILENT_TICKS;

  /** The weight of the calls charged here that have not finished. */
  final AtomicLong pending = new AtomicLong();

  final DirectLine direct;
  private final DedicatedConnections dedicated;

  /** Null for the place where calls wait while their slot has no master. */
  private final @Nullable Address address;

  private final Router router;
  private final ArrayDeque<Call<?>> backlog = new ArrayDeque<>();
  private final List<Call<?>> refused = new ArrayList<>();
  private final ReadOrder order = new ReadOrder();
  private volatile @Nullable Connection connection;
  private volatile @Nullable Throwable lastFailure;
  private volatile boolean silent;
  private volatile boolean closed;
  private @Nullable Connection replacement;
  private boolean dialing;
  private boolean resting;
  private boolean notMaster;
  private int failures;
  private int patienceTicks = Connection.SILENT_TICKS;
  private int retiredTicks = -1;

  Endpoint(@Nullable Address address, Router router) {
    this.address = address;
    this.router = router;
    this.direct = new DirectLine(this, router);
    this.dedicated = new DedicatedConnections(this, router);
  }

  boolean hasAddress() {
    return address != null;
  }

  Address address() {
    if (address == null) {
      throw new IllegalStateException("no node serves this slot");
    }
    return address;
  }

  /** Returns the shared connection if it is open and answering. */
  @Nullable Connection healthyConnection() {
    return silent ? null : connection;
  }

  @Nullable Throwable lastFailure() {
    return lastFailure;
  }

  boolean isClosed() {
    return closed;
  }

  /** Queues a call. Returns true if it is the first, so that {@link #progressed} is due. */
  boolean enqueue(Call<?> call) {
    backlog.add(call);
    return backlog.size() == 1;
  }

  /** Sends as much of the backlog as the connection will take. */
  @Override
  public void progressed() {
    Connection open = connection;
    if (open == null) {
      if (!backlog.isEmpty()) {
        dial();
      }
    } else if (!refused.isEmpty()) {
      if (open.inFlight().isEmpty()) {
        restAfterRefusals(open);
      }
    } else if (!resting && !silent) {
      // A failed write closes the connection there and then, which ends this loop.
      while (!backlog.isEmpty() && open.isWritable() && order.admitsFirst(backlog)) {
        send(backlog.remove(), open);
      }
      open.flush();
    }
  }

  private void send(Call<?> call, Connection open) {
    if (call.pin != null || call.command.waitNanos() > 0) {
      dedicated.send(call);
    } else if (router.clearToSend(call, open)) {
      order.sent(call);
      open.send(call);
    }
  }

  @Override
  public void answered(Connection from, Call<?> call, Resp reply) {
    order.landed(call);
    Refusal refusal = Refusal.of(call, reply);
    boolean wholeNode = refusal == Refusal.NOT_READY || refusal == Refusal.NOT_MASTER;
    if (wholeNode && !call.prefersReplica && retiredTicks < 0) {
      call.refused();
      refused.add(call);
      notMaster |= refusal == Refusal.NOT_MASTER;
      lastFailure = new ServerException((Resp.Err) reply);
      return;
    }
    if (failures > 0 || lastFailure != null) {
      failures = 0;
      lastFailure = null;
    }
    patienceTicks = Connection.SILENT_TICKS;
    router.settle(call, reply, refusal, this);
  }

  private void restAfterRefusals(Connection open) {
    if (notMaster) {
      // Its name may by now lead to the new master.
      open.close(lastFailure == null ? new IOException("it is a replica") : lastFailure);
    } else {
      putBack(List.of());
      rest();
    }
  }

  @Override
  public void lost(Connection gone, List<Call<?>> unanswered, Throwable cause) {
    connection = null;
    silent = false;
    notMaster = false;
    lastFailure = cause;
    direct.discard();
    unanswered.forEach(order::landed);
    putBack(unanswered.stream().filter(router::survivesLoss).toList());
    if (retiredTicks >= 0) {
      close();
    } else {
      rest();
    }
  }

  private void putBack(List<Call<?>> unanswered) {
    refused.addAll(unanswered);
    for (int i = refused.size() - 1; i >= 0; i--) {
      backlog.addFirst(refused.get(i));
    }
    refused.clear();
  }

  /** Sends and dials nothing for a moment, and has the topology read again meanwhile. */
  private void rest() {
    router.refreshTopology();
    if (backlog.stream().anyMatch(call -> call.prefersReplica)) {
      router.later(0, () -> router.routeAll(takeBacklog()));
    }
    if (!resting) {
      resting = true;
      router.later(
          Backoff.nanos(failures++),
          () -> {
            resting = false;
            progressed();
          });
    }
  }

  /** Opens the shared connection, or a second one if that is silent, unless it is too soon. */
  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are handled.
  void dial() {
    if (address == null || dialing || resting || retiredTicks >= 0) {
      return;
    }
    dialing = true;
    router.dialer().dialNode(address).whenComplete(this::dialled);
  }

  private void dialled(Connection opened, @Nullable Throwable failure) {
    dialing = false;
    if (failure != null) {
      lastFailure = failure;
      if (Settings.isMistake(failure)) {
        takeBacklog().forEach(call -> router.fail(call, "cannot log in"));
      }
      rest();
    } else if (retiredTicks >= 0) {
      opened.close("no longer needed");
    } else if (connection == null) {
      adopt(opened);
    } else {
      // Judged at the next tick, so that a reply already on its way is read first.
      replacement = opened;
    }
  }

  private void adopt(Connection opened) {
    opened.workFor(this);
    connection = opened;
    progressed();
  }

  void tick(long now) {
    backlog.removeIf(call -> router.dropIfEnded(call, now));
    refused.forEach(call -> router.watchDeadline(call, now));
    dedicated.tick(now);
    Connection open = connection;
    if (open != null) {
      open.inFlight().forEach(call -> router.watchDeadline(call, now));
      open.tick();
      silent = open.silentTicks() > patienceTicks;
    }
    if (retiredTicks >= 0) {
      if (++retiredTicks > RETIREMENT_TICKS) {
        close();
      }
    } else if (replacement != null) {
      judge(replacement);
    } else if (silent) {
      lastFailure = new IOException("the node is silent");
      router.refreshTopology();
      dial();
    } else if (address == null && !backlog.isEmpty()) {
      router.refreshTopology();
    } else {
      progressed();
    }
  }

  private void judge(Connection second) {
    replacement = null;
    Connection first = connection;
    if (!second.isOpen() || (first != null && !silent)) {
      second.close("the first connection answered");
      return;
    }
    if (first != null) {
      // If the cause was a slow command after all, its next attempt gets more time.
      patienceTicks = Math.min(2 * patienceTicks, MAX_PATIENCE_TICKS);
      first.close("the connection is silent");
      dedicated.closeAll();
    }
    adopt(second);
  }

  /** Removes and returns the calls that have not been sent, oldest first. */
  List<Call<?>> takeBacklog() {
    List<Call<?>> calls = new ArrayList<>(refused);
    calls.addAll(backlog);
    refused.clear();
    backlog.clear();
    return calls;
  }

  /**
   * Takes the node out of use. One that cannot deduplicate gets a moment to answer what it has been
   * sent, since those writes can go nowhere else.
   */
  void retire() {
    retiredTicks = 0;
    Connection open = connection;
    if (open == null || open.deduplicates()) {
      close();
    }
  }

  /** Closes every connection, and routes what is left anew. */
  void close() {
    if (closed) {
      return;
    }
    closed = true;
    retiredTicks = Math.max(retiredTicks, 0);
    for (Connection open : new @Nullable Connection[] {connection, replacement}) {
      if (open != null) {
        open.close("the node is no longer in use");
      }
    }
    direct.discard();
    router.routeAll(takeBacklog());
    dedicated.closeAll();
  }

  @Override
  public String toString() {
    return address == null ? "a shard without a master" : address.toString();
  }
}
