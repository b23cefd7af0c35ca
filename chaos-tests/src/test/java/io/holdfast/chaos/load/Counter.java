package io.holdfast.chaos.load;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.resp.Resp;
import java.util.BitSet;
import java.util.Objects;

/**
 * A key that only ever rises, which makes two faults countable. A number that is acknowledged twice
 * is a lost write. A read, on any node, of less than was acknowledged before it began is stale.
 */
final class Counter {
  private final String key;
  private final BitSet acknowledged = new BitSet();
  private long lost;
  private long reads;
  private long stale;

  Counter(String key) {
    this.key = key;
  }

  void sendIncrement(ServerConnection master) {
    master.send("INCR", key);
  }

  /** Takes the reply to an increment, and returns whether it is an acknowledgement. */
  synchronized boolean accept(Resp reply) {
    if (!(reply instanceof Resp.Int(long value))) {
      return false;
    }
    lost += acknowledged.get((int) value) ? 1 : 0;
    acknowledged.set((int) value);
    return true;
  }

  void read(ServerConnection node) {
    long floor = highest();
    long value = get(node);
    synchronized (this) {
      reads++;
      stale += value < floor ? 1 : 0;
    }
  }

  /** Once the writers have stopped. */
  synchronized long lostWrites(ServerConnection master) {
    long last = get(master);
    return lost + acknowledged.stream().filter(value -> value > last).count();
  }

  synchronized long reads() {
    return reads;
  }

  synchronized long staleReads() {
    return stale;
  }

  private synchronized long highest() {
    return acknowledged.length() - 1L;
  }

  private long get(ServerConnection node) {
    return Objects.requireNonNullElse(Registers.number(node.call("GET", key)), 0L);
  }
}
