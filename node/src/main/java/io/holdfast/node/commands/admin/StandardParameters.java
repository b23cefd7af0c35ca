package io.holdfast.node.commands.admin;

import io.holdfast.node.config.Parameter;
import io.holdfast.node.config.Parameters;
import io.holdfast.node.memory.PagePool;
import io.holdfast.node.memory.ProcessMemory;
import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.node.store.Store;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** The parameters of the store, and those that Redis's clients and tools expect to find. */
public final class StandardParameters {
  /** Redis's thresholds between encodings, with its defaults. Holdfast's own are not settings. */
  private static final Map<String, Integer> ENCODINGS =
      Map.ofEntries(
          Map.entry("hash-max-listpack-entries", 512),
          Map.entry("hash-max-listpack-value", 64),
          Map.entry("list-max-listpack-size", -2),
          Map.entry("list-compress-depth", 0),
          Map.entry("set-max-intset-entries", 512),
          Map.entry("set-max-listpack-entries", 128),
          Map.entry("set-max-listpack-value", 64),
          Map.entry("zset-max-listpack-entries", 128),
          Map.entry("zset-max-listpack-value", 64),
          Map.entry("stream-node-max-entries", 100));

  private StandardParameters() {}

  public static void install(Parameters parameters, Store store, long leastMemory) {
    PagePool pool = store.pool();
    long most = Math.min(pool.largestLimit(), ProcessMemory.mostForData(ProcessMemory.limit()));
    parameters.add(
        Parameter.bytes("maxmemory", leastMemory, pool.largestLimit(), pool::limit, pool::setLimit)
            .zeroMeans(most));
    parameters.add(
        Parameter.choice(
            "maxmemory-policy",
            Arrays.stream(EvictionPolicy.values()).map(EvictionPolicy::toString).toList(),
            () -> store.policy().toString(),
            label -> store.setPolicy(EvictionPolicy.named(label).orElseThrow())));
    parameters.add(Parameter.fixed("databases", () -> Store.DATABASES));
    parameters.add(Parameter.fixed("proto-max-bulk-len", () -> Store.LONGEST_STRING));
    parameters.add(Parameter.derived("save", () -> "", "there are no timed snapshots: use BGSAVE"));
    parameters.add(Parameter.derived("timeout", () -> "0", "idle clients are never closed"));
    ENCODINGS.forEach((name, initial) -> parameters.add(inert(name, initial)));
  }

  private static Parameter inert(String name, int initial) {
    AtomicLong value = new AtomicLong(initial);
    long least = initial < 0 ? Integer.MIN_VALUE : 0;
    Parameter parameter =
        name.endsWith("-value")
            ? Parameter.bytes(name, least, Long.MAX_VALUE, value::get, value::set)
            : Parameter.integer(name, least, Long.MAX_VALUE, value::get, value::set);
    boolean hadOldName = name.contains("listpack") && !name.startsWith("set-");
    return hadOldName ? parameter.alias(name.replace("listpack", "ziplist")) : parameter;
  }
}
