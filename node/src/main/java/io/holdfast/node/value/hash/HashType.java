package io.holdfast.node.value.hash;

import io.holdfast.node.rdb.DumpPayload;
import io.holdfast.node.rdb.RdbType;
import io.holdfast.node.rdb.Slice;
import io.holdfast.node.rdb.ValueVisitor;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.Elements;
import io.holdfast.node.value.Fingerprint;
import io.holdfast.node.value.Recipe;
import io.holdfast.node.value.ValueBuilder;
import io.holdfast.node.value.ValueType;

/** A hash is rebuilt by HSET, in an order that differs from node to node. */
public final class HashType implements ValueType {
  private final Dictionary hash = new Dictionary(Type.HASH);
  private final Slice name = new Slice();
  private final Slice slice = new Slice();

  @Override
  public String encoding(Entry entry) {
    return entry.isPacked() ? "listpack" : "hashtable";
  }

  @Override
  public Waking waking() {
    return Waking.NOBODY;
  }

  @Override
  public long rebuild(Entry entry, long cursor, Recipe out) {
    out.command("HSET");
    return walk(entry, cursor, out);
  }

  @Override
  public long digest(Entry entry, long cursor, Fingerprint out) {
    return walk(entry, cursor, out);
  }

  @Override
  public void dump(Entry entry, ValueVisitor out) {
    out.begin(RdbType.HASH);
    for (hash.at(entry).rewind(); hash.next(); ) {
      name.set(hash.member(), hash.memberLength());
      out.field(name, slice.set(hash.value(), hash.valueLength()), ValueVisitor.NONE);
    }
    out.end();
  }

  @Override
  public boolean restores(RdbType kind) {
    return kind == RdbType.HASH;
  }

  @Override
  public long bytesToRestore(DumpPayload.Summary payload) {
    return Dictionary.bytesFor(payload.elements(), payload.bytes());
  }

  @Override
  public ValueBuilder restore(Entry absent, DumpPayload.Summary payload) {
    hash.at(absent).expect(payload.elements());
    return new ValueBuilder() {
      @Override
      public void field(Slice field, Slice value, long expiresAt) {
        hash.put(field.address(), field.length(), value.address(), value.length());
      }
    };
  }

  private long walk(Entry entry, long cursor, Elements out) {
    Runnable field =
        () -> {
          out.bytes(hash.member(), hash.memberLength());
          out.bytes(hash.value(), hash.valueLength());
        };
    return hash.at(entry).walk(cursor, out, field);
  }
}
