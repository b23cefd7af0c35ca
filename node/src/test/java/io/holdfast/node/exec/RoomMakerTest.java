package io.holdfast.node.exec;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.session.Session;
import io.holdfast.node.store.Audit;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Reclaimer.Room;
import io.holdfast.node.store.Store;
import io.holdfast.node.store.Type;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Every turn here is over before it starts, so each takes one step. */
class RoomMakerTest {
  private static final int MEMORY = 4 << 20;
  private static final int LARGE = 256 << 10;

  private final long longAgo = System.nanoTime() - TimeUnit.SECONDS.toNanos(1);
  private final Store store = new Store(MEMORY, 1, EvictionPolicy.ALLKEYS_LRU);
  private final Keyspace keyspace = new Keyspace(store, Keyspace.Listener.NONE);
  private final RoomMaker maker = new RoomMaker(store, keyspace.reclaimer());
  private final Session session = new Session(1, Session.Link.NOBODY, 0);
  private final Buffer key = new Buffer();
  private long written;

  @BeforeEach
  void fill() {
    keyspace.locks().wantAll();
    keyspace.locks().acquire();
    write(MEMORY / 1000);
  }

  @AfterEach
  void nothingStaysCharged() {
    Audit.check(store);
    key.close();
    store.close();
  }

  @Test
  void aLargeWriteGetsItsRoomThoughSmallOnesComeFaster() {
    int turns = 0;
    for (Room room; (room = maker.forCommand(session, LARGE, longAgo)) != Room.MADE; ) {
      assertThat(room).isEqualTo(Room.UNFINISHED);
      assertThat(++turns).isLessThan(5000);
      write(10);
    }

    assertThat(turns).isGreaterThan(1);
    assertThat(store.pool().used() + LARGE).isLessThanOrEqualTo(MEMORY);
  }

  @Test
  void aClientThatLeavesGivesUpItsClaim() {
    while (store.pool().used() > MEMORY - LARGE / 2) {
      keyspace.reclaimer().makeRoom(LARGE, longAgo);
    }
    assertThat(maker.forCommand(session, LARGE, longAgo)).isEqualTo(Room.UNFINISHED);
    assertThat(store.pool().used()).isEqualTo(MEMORY);

    session.discardStates();

    assertThat(store.pool().used()).isLessThanOrEqualTo(MEMORY - LARGE / 2);
  }

  @Test
  void aWriteThatMayClaimNoMoreFinishesAtOnce() {
    keyspace.reclaimer().makeRoom(MEMORY / 4);

    assertThat(maker.forCommand(session, MEMORY / 2, longAgo)).isEqualTo(Room.MADE);
  }

  @Test
  void anArrivingRequestIsLentOnlyWhatFits() {
    keyspace.reclaimer().makeRoom(LARGE / 4); // The last write may have gone a page over.

    long lent = maker.forInput(LARGE, longAgo);

    assertThat(lent).isEqualTo(MEMORY - store.pool().used()).isBetween(1L, LARGE - 1L);
    assertThat(maker.forInput(MEMORY, longAgo)).isEqualTo(-1);
  }

  private void write(int keys) {
    for (int i = 0; i < keys; i++) {
      key.reset();
      key.appendLong(written++);
      try (Entry entry = keyspace.open(0, key.address(), Long.BYTES)) {
        keyspace.reserve(1000);
        entry.put(Type.STRING, 1000, Entry.NEVER);
      }
    }
  }
}
