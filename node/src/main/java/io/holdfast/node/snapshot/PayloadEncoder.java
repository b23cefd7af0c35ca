package io.holdfast.node.snapshot;

import io.holdfast.node.command.Reply;
import io.holdfast.node.rdb.Dialect;
import io.holdfast.node.rdb.DumpWriter;
import io.holdfast.node.rdb.RdbException;
import io.holdfast.node.rdb.Slice;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.value.types.ValueTypes;

/**
 * Writes a key in one piece, as {@code RESTORE key expiry payload ABSTTL}, for an export. The
 * payload is empty if the value is too large for one.
 */
final class PayloadEncoder implements SnapshotQueue.Encoder {
  private final ValueTypes types = new ValueTypes();
  private final Reply out;

  PayloadEncoder(Reply out) {
    this.out = out;
  }

  @Override
  public long encode(Entry entry, long cursor) {
    if ((entry.token() & Entry.PLACEHOLDER) != 0) {
      return Snapshot.DONE;
    }
    out.array(5);
    out.bulk("RESTORE");
    out.bulk(entry.keyAddress(), entry.keyLength());
    out.bulkLong(entry.expiry() == Entry.NEVER ? 0 : entry.expiry());
    try (DumpWriter dump = new DumpWriter(Dialect.VALKEY)) {
      types.of(entry).dump(entry, dump);
      Slice payload = dump.finish();
      out.bulk(payload.address(), payload.length());
    } catch (RdbException e) {
      out.bulk("");
    }
    out.bulk("ABSTTL");
    return Snapshot.DONE;
  }
}
