package io.holdfast.node.value.string;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.rdb.DumpPayload;
import io.holdfast.node.rdb.RdbType;
import io.holdfast.node.rdb.Slice;
import io.holdfast.node.rdb.ValueVisitor;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.store.Type;
import io.holdfast.node.text.Numbers;
import io.holdfast.node.value.Elements;
import io.holdfast.node.value.Fingerprint;
import io.holdfast.node.value.Recipe;
import io.holdfast.node.value.ValueBuilder;
import io.holdfast.node.value.ValueType;

/** A string is rebuilt by SET or, if it is long, by SETRANGE. */
public final class StringType implements ValueType {
  private static final int LONGEST_EMBSTR = 44;

  private final Slice slice = new Slice();

  @Override
  public String encoding(Entry entry) {
    if (Numbers.isLong(entry.valueAddress(), entry.valueLength())) {
      return "int";
    }
    return entry.valueLength() <= LONGEST_EMBSTR ? "embstr" : "raw";
  }

  @Override
  public Waking waking() {
    return Waking.NOBODY;
  }

  @Override
  public long rebuild(Entry entry, long cursor, Recipe out) {
    int length = entry.valueLength();
    if (length <= Elements.PART_BYTES) {
      out.command("SET", 1);
      out.bytes(entry.valueAddress(), length);
      return Snapshot.DONE;
    }
    // The last part goes first, so that the room is allocated once.
    int end = (int) (length - cursor);
    int from = Math.max(0, end - Elements.PART_BYTES);
    out.command("SETRANGE", 2);
    out.number(from);
    out.bytes(entry.valueAddress() + from, end - from);
    return from == 0 ? Snapshot.DONE : length - from;
  }

  @Override
  public long digest(Entry entry, long cursor, Fingerprint out) {
    int length = (int) Math.min(entry.valueLength() - cursor, Elements.PART_BYTES);
    out.ordered(Elements.PART_BYTES);
    out.bytes(entry.valueAddress() + cursor, length);
    out.endElement();
    return cursor + length < entry.valueLength() ? cursor + length : Snapshot.DONE;
  }

  @Override
  public void dump(Entry entry, ValueVisitor out) {
    out.begin(RdbType.STRING);
    out.element(slice.set(entry.valueAddress(), entry.valueLength()));
    out.end();
  }

  @Override
  public boolean restores(RdbType kind) {
    return kind == RdbType.STRING;
  }

  @Override
  public long bytesToRestore(DumpPayload.Summary payload) {
    return payload.bytes();
  }

  @Override
  public ValueBuilder restore(Entry absent, DumpPayload.Summary payload) {

    return new ValueBuilder() {
      @Override
      public void element(Slice bytes) {
        Mem.copy(
            bytes.address(), absent.put(Type.STRING, bytes.length(), Entry.NEVER), bytes.length());
      }
    };
  }
}
