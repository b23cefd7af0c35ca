package io.holdfast.node.value.hash;

import io.holdfast.node.rdb.DumpPayload;
import io.holdfast.node.rdb.RdbType;
import io.holdfast.node.rdb.Slice;
import io.holdfast.node.rdb.ValueVisitor;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.text.RespWriter;
import io.holdfast.node.value.Elements;
import io.holdfast.node.value.ExpiringType;
import io.holdfast.node.value.Fingerprint;
import io.holdfast.node.value.Gathered;
import io.holdfast.node.value.Packed;
import io.holdfast.node.value.Recipe;
import io.holdfast.node.value.ValueBuilder;

/**
 * A hash is rebuilt by HSET, in an order that differs from node to node. Snapshots, digests and
 * payloads have every stored field, even one that is due: its removal is the master's to log.
 */
public final class HashType implements ExpiringType {
  /**
   * Rebuilds a hash with fields that expire: {@code HF.HSET key field value expiry ...}, in epoch
   * milliseconds or -1. It stores a field whatever the time.
   */
  public static final String REBUILD = "HF.HSET";

  private static final int EXPIRY_BYTES = 10;

  private final HashValue hash = new HashValue();
  private final Slice name = new Slice();
  private final Slice slice = new Slice();

  @Override
  public String encoding(Entry entry) {
    return entry.isPacked() && !expires(entry) ? "listpack" : "hashtable";
  }

  @Override
  public Waking waking() {
    return Waking.NOBODY;
  }

  @Override
  public long rebuild(Entry entry, long cursor, Recipe out) {
    out.command(expires(entry) ? REBUILD : "HSET");
    return walk(entry, cursor, out, expires(entry));
  }

  @Override
  public long digest(Entry entry, long cursor, Fingerprint out) {
    return walk(entry, cursor, out, false);
  }

  @Override
  public void dump(Entry entry, ValueVisitor out) {
    out.begin(expires(entry) ? RdbType.HASH_WITH_TTLS : RdbType.HASH);
    for (hash.asStored(entry).rewind(); hash.next(); ) {
      name.set(hash.member(), hash.memberLength());
      slice.set(hash.value(), hash.valueLength());
      out.field(name, slice, hash.expiry() == Entry.NEVER ? ValueVisitor.NONE : hash.expiry());
    }
    out.end();
  }

  @Override
  public boolean restores(RdbType kind) {
    return kind == RdbType.HASH || kind == RdbType.HASH_WITH_TTLS;
  }

  @Override
  public long bytesToRestore(DumpPayload.Summary payload) {
    long expiries = payload.type() == RdbType.HASH ? 0 : payload.elements() * EXPIRY_BYTES;
    return Dictionary.bytesFor(payload.elements(), payload.bytes() + expiries);
  }

  @Override
  public ValueBuilder restore(Entry absent, DumpPayload.Summary payload) {
    if (PackedBuilder.suits(payload)) {
      return new PackedBuilder(absent, Type.HASH, payload);
    }
    hash.at(absent).expect(payload.elements());
    return new ValueBuilder() {
      @Override
      public void field(Slice field, Slice value, long expiresAt) {
        long expiry = expiresAt == NONE ? Entry.NEVER : Math.max(1, expiresAt);
        hash.put(field.address(), field.length(), value.address(), value.length(), expiry);
      }
    };
  }

  @Override
  public int expire(Entry entry, RespWriter log) {
    try (Gathered names = new Gathered()) {
      hash.at(entry).removeDue(names);
      if (names.count() > 0) {
        log.array(2 + names.count());
        log.bulk("HDEL");
        log.bulk(entry.keyAddress(), entry.keyLength());
        for (long at = names.begin(); at < names.end(); at = Packed.next(at)) {
          log.bulk(Packed.bytes(at), Packed.length(at));
        }
      }
      return (int) names.count();
    }
  }

  @Override
  public String expiryEvent() {
    return "hexpired";
  }

  private static boolean expires(Entry entry) {
    return entry.elementExpiry() != Entry.NEVER;
  }

  /** A field's words are its name, its value, and its expiry if it has one or all must. */
  private long walk(Entry entry, long cursor, Elements out, boolean everyExpiry) {
    Runnable field =
        () -> {
          out.bytes(hash.member(), hash.memberLength());
          out.bytes(hash.value(), hash.valueLength());
          if (everyExpiry || hash.expiry() != Entry.NEVER) {
            out.number(hash.expiry());
          }
        };
    return hash.asStored(entry).walk(cursor, out, field);
  }
}
