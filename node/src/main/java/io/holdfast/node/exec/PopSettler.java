package io.holdfast.node.exec;

import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.session.Receipt;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.MovingKeys;
import io.holdfast.node.text.RespWriter;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * A master's part in ending the {@link PopsInDoubt}: it logs that a pop's reply was sent, or puts
 * the elements back. Connections report at any moment and hold no lock, so their reports wait here
 * for a thread that has the key's.
 */
public final class PopSettler {
  private record Report(PoppedElements pop, boolean sent) {}

  private final Engine engine;
  private final PopsInDoubt pops;
  private final Deque<Report> reports = new ConcurrentLinkedDeque<>();

  PopSettler(Engine engine, PopsInDoubt pops) {
    this.engine = engine;
    this.pops = pops;
  }

  Receipt receiptFor(PoppedElements pop) {
    return sent -> reports.add(new Report(pop, sent));
  }

  /** Whether {@link #logReports} has work. */
  public boolean hasReports() {
    return !reports.isEmpty() && isServing();
  }

  /** Acts on the reports of a master that serves. Returns false if others hold a lock it needs. */
  public boolean logReports(Executor executor) {
    while (isServing()) {
      Report report = reports.poll();
      if (report == null) {
        break;
      }
      Runnable work =
          () -> {
            if (isServing()) {
              settle(report, executor);
            } else {
              reports.addFirst(report);
            }
          };
      if (!executor.withLocks(locks -> locks.wantKey(report.pop().hash), work)) {
        reports.addFirst(report);
        return false;
      }
    }
    return true;
  }

  /** The same for a master that may have paused. The caller holds every partition. */
  public void logReportsAtRest(Executor executor) {
    for (Report report = reports.poll(); report != null; report = reports.poll()) {
      settle(report, executor);
    }
  }

  /**
   * Puts back every element that is in doubt. Whoever begins to serve as master calls this, holding
   * every partition, before it runs any command.
   */
  public void putBackAll(Executor executor) {
    putBack((_, _) -> true, executor);
  }

  /** The same for some keys. The latest pop is undone first, so that a list regains its order. */
  public void putBack(MovingKeys.Test keys, Executor executor) {
    logReportsAtRest(executor);
    pops.among(keys).forEach(pop -> settle(new Report(pop, false), executor));
  }

  private boolean isServing() {
    return engine.admission().servingState().mode() == ServingState.Mode.MASTER;
  }

  /** Writes one record, whatever the serving state says. */
  private void settle(Report report, Executor executor) {
    PoppedElements pop = report.pop();
    if (!pops.contains(pop)) {
      return; // It was flushed, or put back at a change of master.
    }
    Journal journal = executor.journal();
    Keyspace keyspace = journal.keyspace();
    Keyspace.Role before = keyspace.role();
    journal.assume(Keyspace.Role.MASTER, keyspace.now());
    if (!report.sent() && pop.isAmong(this::isServedHere)) {
      pop.putBack(new Call(executor, journal, false));
    }
    if (journal.isLogging()) {
      RespWriter out = journal.gather(pop.db);
      out.array(2);
      out.bulk(PopsInDoubt.SETTLED);
      out.bulkLong(pop.id);
    }
    journal.commit();

    journal.assume(before, keyspace.now());
    pops.forget(pop.id);
  }

  private boolean isServedHere(long key, int length) {
    return engine.admission().slots().of(KeySlot.of(key, length)) == SlotTable.State.MINE;
  }
}
