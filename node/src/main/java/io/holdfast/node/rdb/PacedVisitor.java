package io.holdfast.node.rdb;

/** Passes a value on, and runs {@code step} for each element so that a long job can pause. */
public record PacedVisitor(ValueVisitor next, Runnable step) implements ValueVisitor {
  @Override
  public void begin(RdbType type) {
    next.begin(type);
  }

  @Override
  public void element(Slice element) {
    next.element(element);
    step.run();
  }

  @Override
  public void member(Slice member, double score) {
    next.member(member, score);
    step.run();
  }

  @Override
  public void field(Slice name, Slice value, long expiresAt) {
    next.field(name, value, expiresAt);
    step.run();
  }

  @Override
  public void entry(long millis, long sequence, int fields) {
    next.entry(millis, sequence, fields);
  }

  @Override
  public void streamInfo(
      long lastMillis, long lastSequence, long deletedMillis, long deletedSequence, long added) {
    next.streamInfo(lastMillis, lastSequence, deletedMillis, deletedSequence, added);
  }

  @Override
  public void group(Slice name, long lastMillis, long lastSequence, long entriesRead) {
    next.group(name, lastMillis, lastSequence, entriesRead);
    step.run();
  }

  @Override
  public void consumer(Slice name, long seenAt, long activeAt) {
    next.consumer(name, seenAt, activeAt);
    step.run();
  }

  @Override
  public void pending(long millis, long sequence, int consumer, long deliveredAt, long deliveries) {
    next.pending(millis, sequence, consumer, deliveredAt, deliveries);
    step.run();
  }

  @Override
  public void end() {
    next.end();
  }
}
