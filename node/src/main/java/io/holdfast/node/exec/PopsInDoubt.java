package io.holdfast.node.exec;

import static io.holdfast.node.command.Flag.INTERNAL;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.session.Receipt;
import io.holdfast.node.session.Session;
import io.holdfast.node.state.ReplicatedState;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.MovingKeys;
import io.holdfast.node.text.RespWriter;
import io.holdfast.protocol.cluster.FormatLevel;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The blocking pops whose replies are not known to have been sent.
 *
 * <p>A pop commits on the replicas before its reply leaves, so a crash in between would give its
 * elements to nobody. So the pop's record also holds them, as {@link PoppedElements}, and every
 * node keeps them until {@code HF.SETTLED id} follows. {@link PopSettler} writes that once the
 * reply has been sent or the elements have been put back.
 *
 * <p>Those entries change only with the log, under a partition's lock, so they are the same on
 * every node at the same offset. A forwarded pop is among them, though it has a token: the node
 * that would ask again may die together with the master.
 */
public final class PopsInDoubt implements ReplicatedState {
  static final String SETTLED = "HF.SETTLED";

  public static final Family FAMILY =
      new Family(
          "server",
          new Row(
              PoppedElements.RECORD,
              -PoppedElements.FIRST_WORD - 1,
              Keys.NONE,
              call -> call.engine().shardState().popsInDoubt().replay(call.args()),
              WRITE,
              INTERNAL),
          new Row(
              SETTLED,
              2,
              Keys.NONE,
              call -> call.engine().shardState().popsInDoubt().forget(call.args().integer(1)),
              WRITE,
              INTERNAL));

  /** Beyond this, a client pops again only when its earlier pops' replies have been sent. */
  private static final long BUDGET = 16 << 20;

  /** In the order of their pops. */
  private final SequencedMap<Long, PoppedElements> pops = new LinkedHashMap<>();

  private volatile long weight;
  private volatile boolean draining;

  /**
   * Keeps what the running command is about to take from this key, if it is a pop that must reach
   * its client. Call it once the reply is written, and nothing can fail any more.
   *
   * @param copier adds the elements
   */
  public void keep(
      Call call, Entry from, PoppedElements.Origin origin, Consumer<PoppedElements> copier) {
    Session session = call.session();
    if (!call.isLogging()
        || !call.command().is(Flag.BLOCKING)
        || call.isNested()
        || session.options.repliesToSkip > 0) {
      return;
    }
    RelayedReceipt promised = RelayedReceipt.promisedOn(session);
    if (!call.engine().admission().level().allows(FormatLevel.SECOND)
        || (call.args().isWrapped() && promised == null)) {
      return; // A client with a token of its own asks again instead.
    }
    long id = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
    PoppedElements pop =
        new PoppedElements(
            id, from.db(), from.keyAddress(), from.keyLength(), origin, from.expiry());
    copier.accept(pop);
    pop.writeTo(call::log);
    add(pop);
    Receipt receipt = call.engine().shardState().popSettler().receiptFor(pop);
    if (promised != null) {
      promised.await(receipt);
    } else {
      session.link.afterReply(receipt);
    }
  }

  /** While this is on no blocking command starts, so that the table runs empty. */
  public void setDraining(boolean on) {
    draining = on;
  }

  /** Whether this client's blocking command must wait. If for long, it gives up its place. */
  boolean holdsBack(Session session) {
    if (weight > BUDGET && session.link.awaitsReceipts()) {
      session.current.stepAside();
      return true;
    }
    return draining;
  }

  public synchronized int size() {
    return pops.size();
  }

  /** The pops from these keys, the latest first. The caller holds every partition. */
  public synchronized List<PoppedElements> among(MovingKeys.Test keys) {
    return pops.sequencedValues().reversed().stream().filter(pop -> pop.isAmong(keys)).toList();
  }

  /** Had the elements been in their keys, the flush would have taken them. */
  public synchronized void flushed(int db) {
    forgetAll(pop -> pop.db == db);
  }

  public synchronized void swapped(int a, int b) {
    pops.values().forEach(pop -> pop.db = pop.db == a ? b : pop.db == b ? a : pop.db);
  }

  @Override
  public synchronized void writeTo(RespWriter out) {
    IntFunction<RespWriter> begin =
        words -> {
          out.array(words);
          return out;
        };
    pops.values().forEach(pop -> pop.writeTo(begin));
  }

  @Override
  public synchronized void clear() {
    pops.values().forEach(PoppedElements::free);
    pops.clear();
    weight = 0;
  }

  synchronized boolean contains(PoppedElements pop) {
    return pop.equals(pops.get(pop.id));
  }

  private void forgetAll(Predicate<PoppedElements> which) {
    pops.values().stream().filter(which).toList().forEach(pop -> forget(pop.id));
  }

  synchronized void forget(long id) {
    PoppedElements pop = remove(id);
    if (pop != null) {
      pop.free();
    }
  }

  private synchronized void replay(Args record) {
    PoppedElements begun = remove(record.integer(1));
    PoppedElements pop = begun != null ? begun : PoppedElements.named(record);
    for (int i = PoppedElements.FIRST_WORD; i < record.count(); i++) {
      pop.add(record.address(i), record.length(i));
    }
    add(pop);
  }

  private synchronized void add(PoppedElements pop) {
    pops.put(pop.id, pop);
    weight += pop.weight();
  }

  private synchronized @Nullable PoppedElements remove(long id) {
    PoppedElements pop = pops.remove(id);
    weight -= pop == null ? 0 : pop.weight();
    return pop;
  }
}
