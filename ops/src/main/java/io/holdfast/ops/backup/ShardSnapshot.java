package io.holdfast.ops.backup;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.load.Destination;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One master's snapshot, as it arrives. Any thread may ask how far it is, or close it.
 *
 * <p>A master's snapshot has the slots that it owns as it begins. If between them the masters do
 * not own each slot exactly once, a move ended in between, and they all begin again. A move that
 * ends later changes nothing that a snapshot shows.
 */
public final class ShardSnapshot implements AutoCloseable {
  private final String shard;
  private final ServerConnection master;
  private final List<SlotRange> slots = new ArrayList<>();

  private int level;
  private long takenAt;
  private long expectedKeys;
  private volatile List<Long> keys = List.of();

  private ShardSnapshot(String shard, ServerConnection master) {
    this.shard = shard;
    this.master = master;
  }

  /**
   * Begins one on every shard that has slots. Read them side by side and without a pause: a master
   * gives up a snapshot that holds up its writers for two seconds.
   */
  public static List<ShardSnapshot> ofEveryShard(Destination servers, String... options)
      throws InterruptedException {
    Object[] request = Stream.concat(Stream.of("HF.BACKUP"), Stream.of(options)).toArray();
    return servers.patiently(() -> tryEveryShard(servers, request));
  }

  private static List<ShardSnapshot> tryEveryShard(Destination servers, Object[] request)
      throws InterruptedException {
    List<ShardSnapshot> shards = new ArrayList<>();
    try {
      for (Destination.Master master : servers.masters()) {
        if (!master.slots().isEmpty()) {
          shards.add(new ShardSnapshot(master.shard(), servers.open(master.address())));
        }
      }
      shards.forEach(shard -> shard.master.send(request));
      shards.forEach(ShardSnapshot::awaitBeginning);
      List<SlotRange> owned = shards.stream().flatMap(shard -> shard.slots.stream()).toList();
      if (SlotRange.count(owned) != Slots.COUNT
          || SlotRange.toBits(owned).cardinality() != Slots.COUNT) {
        throw worthRetrying("some slots are between two masters");
      }
      return shards;
    } catch (RuntimeException e) {
      shards.forEach(ShardSnapshot::close);
      throw e;
    }
  }

  private void awaitBeginning() {
    List<Resp> reply = read();
    level = (int) reply.get(0).asLong();
    takenAt = reply.get(1).asLong();
    expectedKeys = reply.get(2).asLong();
    List<Resp> ends = reply.get(3).asList();
    for (int i = 0; i < ends.size(); i += 2) {
      slots.add(new SlotRange((int) ends.get(i).asLong(), (int) ends.get(i + 1).asLong()));
    }
    master.send("HF.FETCH");
  }

  /**
   * Returns the next bytes of its commands, which may be cut anywhere, or null at the end.
   *
   * @throws UncheckedIOException if it has broken off, and a new one may succeed
   */
  public byte @Nullable [] next() throws InterruptedException {
    while (true) {
      List<Resp> reply = read();
      keys = reply.getLast().asList().stream().map(Resp::asLong).toList();
      if (reply.getFirst().isNil()) {
        close();
        return null;
      }
      byte[] bytes = reply.getFirst().asBytes();
      if (bytes.length > 0) {
        master.send("HF.FETCH"); // The master works on that while the caller works on this.
        return bytes;
      }
      Thread.sleep(1); // Its walk has yet to add more.
      master.send("HF.FETCH");
    }
  }

  public String shard() {
    return shard;
  }

  public List<SlotRange> slots() {
    return slots;
  }

  /** The format level that it takes to understand the commands. */
  public int level() {
    return level;
  }

  /** On the master's clock, in epoch milliseconds. */
  public long takenAt() {
    return takenAt;
  }

  /** An estimate, for a progress bar. */
  public long expectedKeys() {
    return expectedKeys;
  }

  /** How many keys of each database have been reached. At the end that is all of them. */
  public List<Long> keys() {
    return keys;
  }

  private List<Resp> read() {
    Resp reply = master.read();
    if (!(reply instanceof Resp.Err error)) {
      return reply.asList();
    }
    if (Destination.isPassing(error.code())) {
      throw worthRetrying(shard + ": " + error.message());
    }
    boolean unknown = error.message().startsWith("ERR unknown command");
    throw new Failure(
        "cannot read the snapshot of "
            + shard
            + ": "
            + (unknown ? "it is a proxy, or its master needs an upgrade" : error.message()));
  }

  private static UncheckedIOException worthRetrying(String why) {
    return new UncheckedIOException(why, new IOException(why));
  }

  @Override
  public void close() {
    master.close();
  }
}
