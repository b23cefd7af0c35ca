package io.holdfast.node.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.store.Store;
import io.holdfast.node.value.types.ValueTypes;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;

/** A store of its own with one open key, for testing a type without any protocol. */
public final class OneKey implements AutoCloseable, Keyspace.Listener {
  private final Store store = new Store(256 << 20, 1, EvictionPolicy.values()[0]);
  private final Keyspace keyspace = new Keyspace(store, this);
  private final Buffer words = new Buffer();
  private final Arena names = Arena.ofConfined();
  private final Entry entry;

  public OneKey() {
    keyspace.locks().wantAll();
    keyspace.locks().acquire();
    keyspace.begin(true);
    entry = open("k");
  }

  public Entry entry() {
    return entry;
  }

  public Keyspace keyspace() {
    return keyspace;
  }

  /** Opens one more key. */
  public Entry open(String other) {
    long address = names.allocateFrom(other).address();
    return keyspace.open(0, address, other.length());
  }

  /** Copies text to native memory, where it stays until the next call. */
  public long address(String text) {
    words.truncate(0);
    words.ensure(1);
    words.append(text.getBytes(ISO_8859_1));
    return words.address();
  }

  public static String text(long address, int length) {
    return new String(Mem.toBytes(address, length), ISO_8859_1);
  }

  /** What the type lists for a digest, in parts of about this many words. */
  public List<String> walk(int wordsPerPart) {
    List<String> seen = new ArrayList<>();
    for (long cursor = 0; entry.exists() && cursor != Snapshot.DONE; ) {
      int enough = seen.size() + wordsPerPart;
      Fingerprint out =
          new Fingerprint() {
            @Override
            public void ordered(int step) {}

            @Override
            public void endElement() {}

            @Override
            public void number(long value) {
              seen.add(Long.toString(value));
            }

            @Override
            public void bytes(long address, int length) {
              seen.add(text(address, length));
            }

            @Override
            public void score(double value) {
              seen.add(Double.toString(value));
            }

            @Override
            public boolean isFull() {
              return seen.size() >= enough;
            }
          };
      cursor = new ValueTypes().of(entry).digest(entry, cursor, out);
    }
    return seen;
  }

  @Override
  public void changed(Entry changed) {}

  @Override
  public long lost(int db, long key, int length, long hash, Keyspace.Loss why) {
    throw new AssertionError("the key was " + why);
  }

  @Override
  public void close() {
    names.close();
    words.close();
    store.close();
  }
}
