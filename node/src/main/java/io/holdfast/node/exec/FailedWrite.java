package io.holdfast.node.exec;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Keys;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Store;
import io.holdfast.node.text.RespWriter;
import io.holdfast.protocol.cluster.FormatLevel;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs a write whose handler failed half-way. A replica that ran the command would not fail at the
 * same point, so the log gets the values that the command left in its keys.
 */
public final class FailedWrite {
  private static final Logger LOG = LoggerFactory.getLogger(FailedWrite.class);

  /** Writes the commands that make a key's value again. */
  public interface Encoder {
    void write(Entry entry, RespWriter out);
  }

  private FailedWrite() {}

  /** The call still holds its locks, and has closed its entries. */
  static void log(Call call, Journal journal, int db) {
    Encoder encoder = call.engine().valueEncoder();
    if (encoder != null && call.command().keys().any()) {
      try {
        logKeys(call, journal, db, encoder);
        return;
      } catch (RuntimeException | Error e) {
        LOG.error("Cannot read the keys that {} left", call.command(), e);
        journal.retractEffect();
      }
    }
    LOG.error("Replicas must sync in full: what {} did cannot be logged", call.command());
    if (!call.engine().admission().level().allows(FormatLevel.SECOND)) {
      call.engine().log().cutOffReplicas(); // Some may not know the record that says so.
    }
    call.engine().log().noteDivergence();
    RespWriter out = journal.gather(db);
    out.array(1);
    out.bulk(ReplicationLog.DIVERGED);
    call.changedAll(db);
  }

  private static void logKeys(Call call, Journal journal, int commandDb, Encoder encoder) {
    Args args = call.args();
    Keys keys = call.command().keys();
    for (int i = keys.next(args, 0); i != 0; i = keys.next(args, i)) {
      // COPY and MOVE put a key in another database than the command's.
      for (int db = 0; db < Store.DATABASES && args.length(i) <= Store.LONGEST_KEY; db++) {
        Entry entry = call.keyspace().inspect(db, args.address(i), args.length(i), args.hash(i));
        if (db == commandDb || entry.exists()) {
          Journal.writeDeletion(journal.gather(db), args.address(i), args.length(i));
        }
        if (entry.exists()) {
          encoder.write(entry, journal.gatherEffect(db));
        }
      }
    }
  }
}
