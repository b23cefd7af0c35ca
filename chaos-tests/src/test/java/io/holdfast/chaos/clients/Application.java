package io.holdfast.chaos.clients;

import java.util.List;

/** A user of somebody else's library. It stores some state as it starts, and relies on it later. */
public interface Application extends AutoCloseable {
  /** Its ways to write and read, for {@link Traffic}. */
  List<StockClient> clients();

  /** Once, after the faults and the traffic: what it stored must hold, and work as before. */
  void assertIntact();

  @Override
  void close();
}
