package io.holdfast.node.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StringLoaderTest {
  private final Store store = new Store(8 << 20, 1, EvictionPolicy.NOEVICTION);
  private final Keyspace keyspace = new Keyspace(store, Keyspace.Listener.NONE);
  private final Buffer run = new Buffer();

  @BeforeEach
  void lock() {
    keyspace.locks().wantAll();
    keyspace.locks().acquire();
  }

  @AfterEach
  void close() {
    run.close();
    store.close();
  }

  @Test
  void readsTheStoredFormAndKeepsTheLaterOfTwoValues() {
    run.appendInt(1 | 300 << 16);
    Mem.fill(run.extend(301), 301, 'k');
    run.appendInt(1 | 1 << 14 | 1 << 15 | 1 << 16);
    run.appendLong(9000);
    run.appendInt(7);
    run.appendLong(42);
    run.append(new byte[] {'k', 'v'});

    assertThat(load(run.size())).isTrue();

    Entry entry = keyspace.open(3, run.end() - 2, 1);
    assertThat(Mem.toBytes(entry.valueAddress(), entry.valueLength())).containsExactly('v');
    assertThat(new long[] {entry.expiry(), entry.flags(), entry.token(), store.size()})
        .containsExactly(9000, 7, 42, 1);
  }

  @Test
  void refusesAStringThatIsCutShortOrTooLong() {
    int length = Entry.LONGEST_PACKED_STRING + 1;
    run.appendInt(length << 16);
    run.extend(length);
    assertThat(load(run.size())).isFalse();

    Mem.putInt(run.address(), 5 | 5 << 16);
    for (int cut = 1; cut < 14; cut++) {
      assertThat(load(cut)).isFalse();
    }
    assertThat(store.size()).isZero();
  }

  @Test
  void aRecountCorrectsStrangersThatWereCountedBeforeTheyCame() {
    store.movingKeys().define(MovingKeys.Kind.LEFT_OVER, (key, _) -> Mem.getByte(key) == 'a');
    store.movingKeys().addToCount(3, 1);
    for (char key : new char[] {'a', 'b'}) {
      run.appendInt(1);
      run.appendByte(key);
    }
    assertThat(load(run.size())).isTrue();
    assertThat(store.movingKeys().count(3)).isEqualTo(2);

    keyspace.databases().recountMovingKeys();

    assertThat(store.movingKeys().count(3)).isEqualTo(1);
  }

  private boolean load(long bytes) {
    return new StringLoader(store).load(keyspace, 3, run.address(), run.address() + bytes);
  }
}
