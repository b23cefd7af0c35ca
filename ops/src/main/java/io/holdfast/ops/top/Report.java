package io.holdfast.ops.top;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/**
 * What {@code top} found, on one node or on all. It is also the output of {@code --json}.
 *
 * @param keysMeasured how many of the {@code keys} the sizes come from
 * @param problems a line for each node that is left out
 */
record Report(
    List<HotKey> hottestByRequests,
    List<HotKey> hottestByBytes,
    List<BigKey> biggestKeys,
    List<Prefix> prefixes,
    List<Client> busiestClients,
    long keysMeasured,
    long keys,
    List<String> problems) {

  record HotKey(String shard, int db, String key, double perSecond) {}

  record BigKey(String shard, int db, String key, String type, long bytes) {}

  /** The prefix is empty for keys that have none. */
  record Prefix(String prefix, long keys, long bytes) {
    Prefix plus(Prefix other) {
      return new Prefix(prefix, keys + other.keys, bytes + other.bytes);
    }
  }

  record Client(
      String node,
      String address,
      String name,
      String user,
      double requestsPerSecond,
      double bytesInPerSecond,
      double bytesOutPerSecond) {}

  static Report problem(String line) {
    return new Report(List.of(), List.of(), List.of(), List.of(), List.of(), 0, 0, List.of(line));
  }

  /** Keeps this many rows of each list. */
  static Report join(List<Report> parts, int rows) {
    Map<String, Prefix> prefixes = new HashMap<>();
    all(parts, Report::prefixes).forEach(each -> prefixes.merge(each.prefix(), each, Prefix::plus));
    return new Report(
        hottest(all(parts, Report::hottestByRequests), rows),
        hottest(all(parts, Report::hottestByBytes), rows),
        top(all(parts, Report::biggestKeys), BigKey::bytes, rows),
        top(prefixes.values(), Prefix::bytes, rows),
        top(all(parts, Report::busiestClients), Client::requestsPerSecond, rows),
        sum(parts, Report::keysMeasured),
        sum(parts, Report::keys),
        all(parts, Report::problems));
  }

  static <T> List<T> top(Collection<T> all, ToDoubleFunction<T> measure, int rows) {
    return all.stream().sorted(Comparator.comparingDouble(measure).reversed()).limit(rows).toList();
  }

  /** A key is read on its master and on replicas. */
  private static List<HotKey> hottest(List<HotKey> onNodes, int rows) {
    Map<List<?>, HotKey> sums = new HashMap<>();
    for (HotKey hot : onNodes) {
      sums.merge(
          List.of(hot.shard(), hot.db(), hot.key()),
          hot,
          (a, b) -> new HotKey(a.shard(), a.db(), a.key(), a.perSecond() + b.perSecond()));
    }
    return top(sums.values(), HotKey::perSecond, rows);
  }

  private static <T> List<T> all(List<Report> parts, Function<Report, List<T>> list) {
    return parts.stream().flatMap(part -> list.apply(part).stream()).toList();
  }

  private static long sum(List<Report> parts, ToLongFunction<Report> figure) {
    return parts.stream().mapToLong(figure).sum();
  }
}
