package io.holdfast.node.exec;

import io.holdfast.node.command.Args;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Store;
import io.holdfast.node.text.RespWriter;
import io.holdfast.node.tracking.KeyTracker;
import io.holdfast.node.value.ExpiringType;
import io.holdfast.node.value.types.ValueTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the log, observers and subscribers what one thread's commands did.
 *
 * <p>A lone command goes to the log as it came. The commands of a transaction or script, and those
 * that a handler writes in place of its own, are gathered and go as one record. Either way it
 * happens before the locks are released, so the log has the order in which things happened.
 */
final class Journal implements Keyspace.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

  /** Messages wait on the Java heap for the end of their record, and may take this much of it. */
  private static final long DELIVERY_BUDGET = 256 << 20;

  /** About what a waiting message costs besides its bytes. */
  private static final int DELIVERY_OVERHEAD = 384;

  private static final byte[] DEL = {'D', 'E', 'L'};
  private static final long NO_EFFECT = -1;

  private final Engine engine;
  private final ReplicationLog log;
  private final Keyspace keyspace;
  private final KeyTracker keyTracker;
  private final RespWriter gathered = new RespWriter(new Buffer());
  private final RespWriter deletion = new RespWriter(new Buffer());
  private final ValueTypes types = new ValueTypes();
  private final List<LongConsumer> deliveries = new ArrayList<>();
  private boolean logging;
  private long deliveryBytes;
  private boolean droppedNotices;
  private int gatheredCount;
  private int firstDb;
  private int lastDb;
  private long effectStart = NO_EFFECT;
  private long expired;
  private long evicted;

  Journal(Engine engine, Store store) {
    this.engine = engine;
    this.log = engine.log();
    this.keyspace = new Keyspace(store, this);
    this.keyTracker = new KeyTracker(engine.tracking(), store);
  }

  Keyspace keyspace() {
    return keyspace;
  }

  KeyTracker keyTracker() {
    return keyTracker;
  }

  void assume(Keyspace.Role role, long now) {
    logging = role == Keyspace.Role.MASTER && log.isRecording();
    keyspace.assume(role, now, logging);
  }

  boolean isLogging() {
    return logging;
  }

  /** Logs a command as it came. */
  void record(int db, Args args, boolean alone) {
    if (!logging) {
      return;
    }
    if (alone && gatheredCount == 0 && args.encodedLength() != 0) {
      keyspace.stamp(log.append(db, keyspace.now(), args.encoded(), args.encodedLength()));
      tap(db, args.encoded(), args.encodedLength());
    } else {
      args.writeTo(gather(db));
    }
  }

  /** Returns where to write one more command of the current record. */
  RespWriter gather(int db) {
    if (gatheredCount++ == 0) {
      firstDb = db;
    } else if (db != lastDb) {
      ReplicationLog.writeContext(gathered, db, keyspace.now());
    }
    lastDb = db;
    effectStart = NO_EFFECT;
    return gathered;
  }

  /** The same, for a writer that may fail before it has finished. */
  RespWriter gatherEffect(int db) {
    RespWriter out = gather(db);
    effectStart = gatheredBytes();
    return out;
  }

  /**
   * Replaces what was written since {@link #gatherEffect} with a command that changes nothing.
   * Returns false if something else has been gathered since.
   */
  boolean retractEffect() {
    if (gatheredCount == 0 || effectStart == NO_EFFECT) {
      return false;
    }
    gathered.buffer().truncate(effectStart);
    ReplicationLog.writeContext(gathered, lastDb, keyspace.now());
    effectStart = NO_EFFECT;
    return true;
  }

  long gatheredBytes() {
    return gathered.buffer().size();
  }

  /** Returns false, having kept nothing, if too many messages are waiting already. */
  boolean afterLogging(LongConsumer delivery, long bytes) {
    if (deliveryBytes + DELIVERY_OVERHEAD + bytes > DELIVERY_BUDGET) {
      return false;
    }
    deliveryBytes += DELIVERY_OVERHEAD + bytes;
    deliveries.add(delivery);
    return true;
  }

  /** Ends the current record. Returns the offset that a reply which depends on it must wait for. */
  long commit() {
    if (gatheredCount != 0) {
      appendGathered();
    }
    if (!deliveries.isEmpty()) {
      long offset = logging ? log.tail() : 0;
      deliveries.forEach(delivery -> delivery.accept(offset));
      deliveries.clear();
      deliveryBytes = 0;
      droppedNotices = false;
    }
    return keyspace.seen();
  }

  void notify(Notice kind, String event, int db, long key, int length) {
    Notifier notifier = engine.publishing().notifier();
    LongConsumer delivery =
        notifier == null || engine.store().movingKeys().hides(key, length)
            ? null
            : notifier.prepare(kind, event, db, key, length);
    if (delivery != null && !afterLogging(delivery, 2L * length) && !droppedNotices) {
      droppedNotices = true;
      LOG.warn("Dropping keyspace notifications: one command raised {} already", deliveries.size());
    }
  }

  @Override
  public void created(Entry entry) {
    notify(Notice.NEW, "new", entry.db(), entry.keyAddress(), entry.keyLength());
  }

  @Override
  public void changed(Entry entry) {
    engine.keyEvents().changed(entry);
    keyTracker.changed(entry);
  }

  @Override
  public void opened(Entry entry) {
    keyTracker.opened(entry);
  }

  @Override
  public long lost(int db, long key, int length, long hash, Keyspace.Loss why) {
    if (why == Keyspace.Loss.EXPIRED) {
      expired++;
      notify(Notice.EXPIRED, "expired", db, key, length);
    } else if (why == Keyspace.Loss.EVICTED) {
      evicted++;
      notify(Notice.EVICTED, "evicted", db, key, length);
    }
    engine.keyEvents().changed(db, key, length, hash);
    keyTracker.lost(db, key, length, hash);
    if (!logging) {
      return 0;
    }
    deletion.buffer().reset();
    writeDeletion(deletion, key, length);
    return logDeletion(db, hash);
  }

  @Override
  public long expireElements(Entry entry) {
    ExpiringType type = (ExpiringType) types.of(entry);
    deletion.buffer().reset();
    int removed = type.expire(entry, deletion);
    if (removed == 0) {
      return 0;
    }
    keyspace.countExpiredElements(removed);
    notify(Notice.EXPIRED, type.expiryEvent(), entry.db(), entry.keyAddress(), entry.keyLength());
    if (!entry.exists()) {
      notify(Notice.GENERIC, "del", entry.db(), entry.keyAddress(), entry.keyLength());
    }
    engine.keyEvents().changed(entry);
    keyTracker.lost(entry.db(), entry.keyAddress(), entry.keyLength(), entry.hash());
    return logging ? logDeletion(entry.db(), entry.hash()) : 0;
  }

  /** Returns its offset, or 0 if it has joined the current record. */
  private long logDeletion(int db, long hash) {
    Buffer record = deletion.buffer();
    // A partition that eviction has only borrowed is free again before this command ends.
    if (gatheredCount != 0 && keyspace.locks().holdsKey(hash)) {
      gather(db).buffer().append(record.address(), record.size());
      return 0;
    }
    tap(db, record.address(), record.size());
    return log.append(db, keyspace.now(), record.address(), record.size());
  }

  long expired() {
    return expired;
  }

  long evicted() {
    return evicted;
  }

  void close() {
    gathered.buffer().close();
    deletion.buffer().close();
  }

  private void appendGathered() {
    Buffer record = gathered.buffer();
    long now = keyspace.now();
    if (logging) {
      keyspace.stamp(
          gatheredCount == 1
              ? log.append(firstDb, now, record.address(), record.size())
              : log.appendAtomic(firstDb, lastDb, now, record.address(), record.size()));
      tap(firstDb, record.address(), record.size());
    }
    record.reset();
    gatheredCount = 0;
  }

  private void tap(int db, long address, long length) {
    engine.taps().logged(keyspace, db, address, length);
  }

  static void writeDeletion(RespWriter out, long key, int length) {
    out.array(2);
    out.bulk(DEL);
    out.bulk(key, length);
  }
}
