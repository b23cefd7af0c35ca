package io.holdfast.ops.importer;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.holdfast.node.rdb.DumpPayload;
import io.holdfast.node.rdb.RdbType;
import io.holdfast.node.rdb.Slice;
import io.holdfast.node.rdb.ValueVisitor;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;

/**
 * Sums up a value, whatever its encoding and the order of its members. A stream's idle times are
 * left out, since each server keeps its own.
 */
record Fingerprint(RdbType type, long hash) {
  static Fingerprint of(byte[] payload) {
    try (Arena arena = Arena.ofConfined()) {
      var summer = new Summer();
      DumpPayload.open(Slice.copyOf(payload, arena), Long.MAX_VALUE).read(summer);
      return new Fingerprint(summer.type, summer.sum);
    }
  }

  private static long mix(long first, long... rest) {
    long hash = first;
    for (long next : rest) {
      hash = step(hash, next);
    }
    return hash;
  }

  private static long step(long hash, long next) {
    long mixed = (hash + next + 1) * 0x9e3779b97f4a7c15L;
    return (mixed ^ (mixed >>> 29)) * 0xbf58476d1ce4e5b9L;
  }

  private static long hash(Slice bytes) {
    long hash = bytes.length();
    for (int i = 0; i < bytes.length(); i++) {
      hash = step(hash, bytes.segment().get(JAVA_BYTE, bytes.offset() + i));
    }
    return hash;
  }

  /** Adds up the parts' hashes. Where order matters, a part's place goes into its hash. */
  private static final class Summer implements ValueVisitor {
    private final List<Long> consumers = new ArrayList<>();
    private RdbType type = RdbType.STRING;
    private long sum;
    private long place;
    private long group;

    @Override
    public void begin(RdbType type) {
      this.type = type == RdbType.HASH_WITH_TTLS ? RdbType.HASH : type;
    }

    @Override
    public void element(Slice element) {
      sum += step(hash(element), type == RdbType.LIST ? place++ : 0);
    }

    @Override
    public void member(Slice member, double score) {
      sum += step(hash(member), Double.doubleToLongBits(score + 0.0));
    }

    @Override
    public void field(Slice name, Slice value, long expiresAt) {
      sum += mix(hash(name), hash(value), type == RdbType.STREAM ? place++ : expiresAt);
    }

    @Override
    public void entry(long millis, long sequence, int fields) {
      sum += mix(place++, millis, sequence);
    }

    @Override
    public void streamInfo(long millis, long sequence, long deleted, long ofDeleted, long added) {
      sum += mix(place, millis, sequence);
    }

    @Override
    public void group(Slice name, long lastMillis, long lastSequence, long entriesRead) {
      group = hash(name);
      consumers.clear();
      sum += mix(group, lastMillis, lastSequence);
    }

    @Override
    public void consumer(Slice name, long seenAt, long activeAt) {
      consumers.add(hash(name));
    }

    @Override
    public void pending(long millis, long sequence, int consumer, long deliveredAt, long count) {
      sum += mix(group, millis, sequence, consumers.get(consumer), count);
    }

    @Override
    public void end() {}
  }
}
