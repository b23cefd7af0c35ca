package io.holdfast.ops.importer;

import io.holdfast.node.rdb.RdbType;
import io.holdfast.node.rdb.RdbVisitor;
import io.holdfast.node.rdb.Slice;

/** Goes through a file without loading it: counts its keys, and refuses any that cannot be held. */
final class Inventory implements RdbVisitor {
  private long keys;
  private long savedAt;

  long keys() {
    return keys;
  }

  /** In milliseconds since 1970, or 0 if the file does not say. */
  long savedAt() {
    return savedAt;
  }

  @Override
  public void aux(Slice name, Slice value) {
    if (name.toString().equals("ctime") && value.toString().matches("\\d{1,12}")) {
      savedAt = 1000 * Long.parseLong(value.toString());
    }
  }

  @Override
  public void key(int database, Slice key, long expiresAt, long idleSeconds, long frequency) {
    Limits.check(database, key);
    keys++;
  }

  @Override
  public void function(Slice source) {}

  @Override
  public void begin(RdbType type) {}

  @Override
  public void element(Slice element) {}

  @Override
  public void member(Slice member, double score) {}

  @Override
  public void field(Slice name, Slice value, long expiresAt) {}

  @Override
  public void entry(long millis, long sequence, int fields) {}

  @Override
  public void streamInfo(long last, long lastSequence, long deleted, long sequence, long added) {}

  @Override
  public void group(Slice name, long lastMillis, long lastSequence, long entriesRead) {}

  @Override
  public void consumer(Slice name, long seenAt, long activeAt) {}

  @Override
  public void pending(long millis, long sequence, int consumer, long deliveredAt, long count) {}

  @Override
  public void end() {}
}
