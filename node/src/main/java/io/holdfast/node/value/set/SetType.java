package io.holdfast.node.value.set;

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
import io.holdfast.node.value.hash.Dictionary;
import io.holdfast.node.value.hash.PackedBuilder;

/** A set is rebuilt by SADD, in an order that differs from node to node. */
public final class SetType implements ValueType {
  private final Dictionary set = new Dictionary(Type.SET);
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
    out.command("SADD");
    return walk(entry, cursor, out);
  }

  @Override
  public long digest(Entry entry, long cursor, Fingerprint out) {
    return walk(entry, cursor, out);
  }

  @Override
  public void dump(Entry entry, ValueVisitor out) {
    out.begin(RdbType.SET);
    for (set.at(entry).rewind(); set.next(); ) {
      out.element(slice.set(set.member(), set.memberLength()));
    }
    out.end();
  }

  @Override
  public boolean restores(RdbType kind) {
    return kind == RdbType.SET;
  }

  @Override
  public long bytesToRestore(DumpPayload.Summary payload) {
    return Dictionary.bytesFor(payload.elements(), payload.bytes());
  }

  @Override
  public ValueBuilder restore(Entry absent, DumpPayload.Summary payload) {
    if (PackedBuilder.suits(payload)) {
      return new PackedBuilder(absent, Type.SET, payload);
    }
    set.at(absent).expect(payload.elements());
    return new ValueBuilder() {
      @Override
      public void element(Slice member) {
        set.add(member.address(), member.length());
      }
    };
  }

  private long walk(Entry entry, long cursor, Elements out) {
    return set.at(entry).walk(cursor, out, () -> out.bytes(set.member(), set.memberLength()));
  }
}
