package io.holdfast.node.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.memory.Buffer;
import org.junit.jupiter.api.Test;

class ReaderTest {
  @Test
  void anExpiredKeyStaysHiddenWhileMakingRoomMovesItems() {
    try (Store store = new Store(1 << 20, 1, EvictionPolicy.NOEVICTION);
        Buffer name = new Buffer()) {
      name.appendByte('k');
      Keyspace keyspace = new Keyspace(store, Keyspace.Listener.NONE);
      keyspace.locks().wantAll();
      keyspace.locks().acquire();
      keyspace.open(0, name.address(), 1).put(Type.STRING, 0, 100);
      keyspace.open(1, name.address(), 1).put(Type.STRING, 0, Entry.NEVER);
      keyspace.databases().flush(1);
      keyspace.end(0);

      keyspace.assume(Keyspace.Role.REPLICA, 200, false);
      Entry expired = keyspace.open(0, name.address(), 1);
      keyspace.reserve(1 << 20);
      assertThat(expired.exists()).isFalse();
    }
  }
}
