package io.holdfast.node.migration;

import io.holdfast.node.cluster.SlotLayout;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.Row;
import io.holdfast.node.exec.SlotTable;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.server.Workers;
import io.holdfast.node.state.DelayedFlush;
import io.holdfast.node.state.ReplicatedState;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.MovingKeys;
import io.holdfast.node.store.Store;
import io.holdfast.node.text.RespWriter;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.BitSet;
import java.util.List;

/**
 * Keeps the node's {@link SlotLayout}, and makes the engine's table and the store's moving keys
 * agree with it. It travels as {@code HF.SLOTS json [count ...]}: the counts, one for each
 * database, are those of the keys that are leaving, which only the master has been through.
 *
 * <p>Callers hold every partition.
 */
public final class SlotOwnership implements ReplicatedState {
  private static final String RECORD = "HF.SLOTS";

  private final Workers workers;
  private final Engine engine;

  public SlotOwnership(Engine engine, Workers workers) {
    this.engine = engine;
    this.workers = workers;
    engine.shardState().add(this);
  }

  /** Builds the codecs, which takes tens of milliseconds that must not fall in a move's pause. */
  public void warmUp() {
    publish(Json.read(Json.bytes(SlotLayout.WHOLE), SlotLayout.class));
  }

  public Family family() {
    return new Family(
        "server",
        new Row(RECORD, -2, Keys.NONE, this::replay, Flag.WRITE, Flag.WHOLE_STORE, Flag.INTERNAL));
  }

  /** For a node outside any cluster, which may have loaded a shard's snapshot. */
  public void takeAllSlots(Executor executor) {
    change(SlotLayout.WHOLE, executor);
  }

  SlotLayout layout() {
    return engine.admission().slots().layout();
  }

  /** Makes and logs a master's change. Returns the log's tail. */
  long change(SlotLayout next, Executor executor) {
    ReplicationLog log = engine.log();
    if (next.equals(layout())) {
      return log.tail();
    }
    apply(next, executor.keyspace());
    try (Buffer record = new Buffer()) {
      write(new RespWriter(record), next.stage() == SlotLayout.Stage.LEAVING ? Store.DATABASES : 0);
      return append(record);
    }
  }

  /**
   * Undoes what a move's link did to the delayed flush of a shard that has slots. Such a shard
   * hears every {@code flush_all} itself, and the source's time may be older or never commit.
   */
  void keepOwnFlush(long ownTime) {
    DelayedFlush flush = engine.shardState().delayedFlush();
    if (flush.time() != ownTime && !layout().owned().isEmpty()) {
      flush.setTime(ownTime);
      try (Buffer record = new Buffer()) {
        flush.writeTime(new RespWriter(record));
        append(record);
      }
    }
  }

  private long append(Buffer record) {
    return engine.log().append(0, engine.clock().millis(), record.address(), record.size());
  }

  /** Makes the store agree with the layout again, after a source has counted in vain. */
  void reapply(Executor executor) {
    apply(layout(), executor.keyspace());
  }

  @Override
  public void writeTo(RespWriter out) {
    if (!layout().equals(SlotLayout.WHOLE)) {
      write(out, 0);
    }
  }

  @Override
  public void clear() {
    publish(SlotLayout.WHOLE);
  }

  private void write(RespWriter out, int counts) {
    out.array(2L + counts);
    out.bulk(RECORD);
    out.bulk(Json.bytes(layout()));
    for (int db = 0; db < counts; db++) {
      out.bulkLong(movingKeys().count(db));
    }
  }

  private void replay(Call call) {
    Args args = call.args();
    apply(Json.read(args.bytes(1), SlotLayout.class), call.keyspace());
    for (int db = 0; db < args.count() - 2; db++) {
      movingKeys().addToCount(db, args.integer(2 + db) - movingKeys().count(db));
    }
  }

  private void apply(SlotLayout next, Keyspace keyspace) {
    SlotLayout before = layout();
    if (before.wouldUncover(next)) {
      keyspace.databases().dropMovingKeys();
    }
    if (next.owned().isEmpty() && next.moving().isEmpty()) {
      engine
          .shardState()
          .delayedFlush()
          .clear(); // A flush_all that cancelled it would pass this shard by.
    }
    publish(next);
    if (!SlotRange.minus(before.owned(), next.owned()).isEmpty()) {
      engine
          .keyEvents()
          .changedAll(); // Clients that wait for or watch a key must find that it has gone.
    }
  }

  private void publish(SlotLayout next) {
    List<SlotRange> foreign = SlotRange.minus(List.of(SlotRange.ALL), next.owned());
    switch (next.stage()) {
      case SETTLED -> movingKeys().define(MovingKeys.Kind.NONE, keysIn(List.of()));
      case LEAVING -> movingKeys().define(MovingKeys.Kind.LEAVING, keysIn(next.moving()));
      case ARRIVING, ARRIVED -> movingKeys().define(MovingKeys.Kind.ARRIVING, keysIn(foreign));
      case SWEEPING -> movingKeys().define(MovingKeys.Kind.LEFT_OVER, keysIn(foreign));
    }
    engine.admission().setSlots(new SlotTable(next));
    workers.servingStateChanged();
  }

  static MovingKeys.Test keysIn(List<SlotRange> slots) {
    BitSet bits = SlotRange.toBits(slots);
    return (key, length) -> bits.get(KeySlot.of(key, length));
  }

  private MovingKeys movingKeys() {
    return engine.store().movingKeys();
  }
}
