package io.holdfast.node.forward;

import io.holdfast.node.commands.admin.MemoryFigures;
import io.holdfast.node.stats.InfoSections;
import io.holdfast.node.store.Store;
import io.holdfast.protocol.cluster.Shard;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a proxy's INFO says of the data: the sum of what each master last told an {@link InfoPoll}.
 * A master that has stopped answering counts as it last was, so that no total dips in a failover.
 */
final class ClusterInfo {
  /** What to ask a master for. */
  static final List<String> SECTIONS = List.of("memory", "persistence", "stats", "keyspace");

  private static final List<String> COUNTS =
      List.of("expired_keys", "expired_fields", "evicted_keys", "keyspace_hits", "keyspace_misses");

  private final Supplier<Routes> routes;
  private final Map<String, Map<String, String>> fieldsByShard = new ConcurrentHashMap<>();
  private final Set<String> answering = ConcurrentHashMap.newKeySet();

  ClusterInfo(Supplier<Routes> routes) {
    this.routes = routes;
  }

  void addTo(InfoSections info) {
    info.override("Server", this::shards);
    info.override("Memory", out -> MemoryFigures.from(this::sum).describe(out));
    info.override("Persistence", this::persistence);
    info.override("Stats", out -> COUNTS.forEach(name -> out.put(name, sum(name))));
    info.override("Keyspace", this::keyspace);
  }

  void heard(String shard, String info) {
    Map<String, String> fields = new HashMap<>();
    info.lines()
        .map(line -> line.split(":", 2))
        .filter(sides -> sides.length == 2)
        .forEach(sides -> fields.put(sides[0], sides[1]));
    fieldsByShard.put(shard, fields);
    answering.add(shard);
    fieldsByShard.keySet().retainAll(owners());
    answering.retainAll(fieldsByShard.keySet());
  }

  void missed(String shard) {
    answering.remove(shard);
  }

  private Set<String> owners() {
    return routes.get().owners().stream().map(Shard::name).collect(Collectors.toSet());
  }

  private void shards(InfoSections.Fields out) {
    Set<String> owners = owners();
    out.put("proxy_shards", owners.size());
    out.put("proxy_shards_answering", owners.stream().filter(answering::contains).count());
  }

  private void persistence(InfoSections.Fields out) {
    out.put("rdb_changes_since_last_save", sum("rdb_changes_since_last_save"));
    for (String flag : List.of("rdb_bgsave_in_progress", "aof_rewrite_in_progress")) {
      out.put(flag, Math.min(1, sum(flag)));
    }
  }

  private void keyspace(InfoSections.Fields out) {
    for (int db = 0; db < Store.DATABASES; db++) {
      Map<String, Long> sums = new LinkedHashMap<>();
      values("db" + db)
          .flatMap(line -> Stream.of(line.split(",")))
          .map(part -> part.split("=", 2))
          .forEachOrdered(sides -> sums.merge(sides[0], Long.valueOf(sides[1]), Long::sum));
      if (!sums.isEmpty()) {
        out.put(
            "db" + db,
            sums.entrySet().stream()
                .map(sum -> sum.getKey() + "=" + sum.getValue())
                .collect(Collectors.joining(",")));
      }
    }
  }

  private long sum(String name) {
    return values(name).mapToLong(Long::parseLong).sum();
  }

  private Stream<String> values(String name) {
    return routes.get().owners().stream()
        .map(shard -> fieldsByShard.getOrDefault(shard.name(), Map.of()).get(name))
        .filter(Objects::nonNull);
  }
}
