package io.holdfast.node.value;

import io.holdfast.node.rdb.RdbType;
import io.holdfast.node.rdb.Slice;
import io.holdfast.node.rdb.ValueVisitor;

/** Builds a value from a payload. Each type overrides the calls that its payloads make. */
public abstract class ValueBuilder implements ValueVisitor {
  @Override
  public void begin(RdbType type) {}

  @Override
  public void element(Slice element) {
    throw unexpected("an element");
  }

  @Override
  public void member(Slice member, double score) {
    throw unexpected("a member");
  }

  @Override
  public void field(Slice name, Slice value, long expiresAt) {
    throw unexpected("a field");
  }

  @Override
  public void entry(long millis, long sequence, int fields) {
    throw unexpected("an entry");
  }

  @Override
  public void streamInfo(
      long lastMillis, long lastSequence, long deletedMillis, long deletedSequence, long added) {
    throw unexpected("a stream's ids");
  }

  @Override
  public void group(Slice name, long lastMillis, long lastSequence, long entriesRead) {
    throw unexpected("a group");
  }

  @Override
  public void consumer(Slice name, long seenAt, long activeAt) {
    throw unexpected("a consumer");
  }

  @Override
  public void pending(long millis, long sequence, int consumer, long deliveredAt, long deliveries) {
    throw unexpected("a pending entry");
  }

  @Override
  public void end() {}

  private IllegalStateException unexpected(String what) {
    return new IllegalStateException(getClass().getName() + " was given " + what);
  }
}
