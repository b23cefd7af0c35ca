package io.holdfast.benchmarks.client;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.measure.Turns;
import io.holdfast.benchmarks.measure.Zipf;
import io.holdfast.benchmarks.peers.Cores;
import io.holdfast.benchmarks.peers.Product;
import io.holdfast.benchmarks.peers.Rig;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import io.holdfast.client.HoldfastClient;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a hit in the near cache costs, and what it gains under writes. */
public final class NearComparison {
  private static final String HIT = "A hit";
  private static final String SKEWED = "Skewed keys, 5% writes, 8 threads";

  private record Contender(CachingClient client, Process readers, Scoreboard board) {}

  private final Bench bench;
  private final Server node;
  private final IntSupplier writtenKeys = Zipf.ranks(Scoreboard.KEYS, SkewedReads.SKEW);
  private long version;

  private NearComparison(Bench bench) throws IOException, InterruptedException {
    this.bench = bench;
    this.node = bench.rig().start(Product.HOLDFAST, Rig.AMPLE);
    Cores.BOTH.take(node.process());
    for (CachingClient client : CachingClient.values()) {
      node.connection()
          .pipeline(
              keysOf(client).stream()
                  .map(key -> List.of("SET", key, Scoreboard.value(0)))
                  .toList());
    }
  }

  public static void measure(Bench bench) throws IOException, InterruptedException {
    NearComparison comparison = new NearComparison(bench);
    if (bench.wants(HIT)) {
      comparison.hits();
    }
    if (bench.wants(SKEWED)) {
      comparison.skewed();
    }
  }

  private static List<String> keysOf(CachingClient client) {
    return IntStream.range(0, Scoreboard.KEYS).mapToObj(n -> Scoreboard.key(client, n)).toList();
  }

  /** One thread reads every key in turn. Caffeine is bounded by weight, as the near cache is. */
  private void hits() throws IOException, InterruptedException {
    String[] keys = keysOf(CachingClient.NEAR_CACHE).toArray(String[]::new);
    Cache<String, String> bare =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(CachingClient.CACHE_BYTES)
            .weigher((String key, String value) -> key.length() + value.length())
            .build();
    keysOf(CachingClient.NEAR_CACHE).forEach(key -> bare.put(key, Scoreboard.value(0)));
    Address address = node.address();
    try (var near =
            HoldfastClient.connect(address.toString()).withNearCache(CachingClient.CACHE_BYTES);
        var jedis = redis.clients.jedis.RedisClient.create(address.host(), address.port())) {
      while (near.nearCacheStats().hits() < 2L * keys.length) {
        List.of(keys).forEach(near::get);
      }
      List<Function<String, @Nullable String>> readers =
          List.of(near::get, jedis::get, bare::getIfPresent);
      Turns.Turn<Function<String, @Nullable String>> turn = get -> nanosPerRead(get, keys);
      for (var reader : readers) {
        Turns.warmUp(bench, reader, turn);
      }
      List<Figure> nanos = Turns.take(readers, Turns.ROUNDS, turn);
      String title = CachingClient.NEAR_CACHE.title;
      bench
          .table("Nanoseconds a read", Table.Better.LESS, List.of(title, "Jedis"))
          .add(HIT + ", beside a GET", 100, nanos.subList(0, 2));
      bench
          .table("Nanoseconds a read", Table.Better.LESS, List.of(title, "Caffeine"))
          .add(HIT + ", beside a bare lookup", 0.33, List.of(nanos.get(0), nanos.get(2)));
    }
  }

  private Figure nanosPerRead(Function<String, @Nullable String> get, String[] keys) {
    long start = System.nanoTime();
    long reads = 0;
    do {
      for (int i = 0; i < 500; i++) {
        String value = get.apply(keys[(int) (reads++ % keys.length)]);
        if (value == null || value.isEmpty()) {
          throw new IllegalStateException("a key has no value");
        }
      }
    } while (System.nanoTime() - start < bench.round().toNanos());
    return Figure.of((double) (System.nanoTime() - start) / reads);
  }

  private void skewed() throws IOException, InterruptedException {
    List<Contender> contenders = new ArrayList<>();
    try {
      for (CachingClient client : CachingClient.values()) {
        if (bench.wantsPeers() || client == CachingClient.NEAR_CACHE) {
          Path file = Files.createTempFile("scoreboard", null);
          file.toFile().deleteOnExit();
          Scoreboard board = new Scoreboard(file);
          Process readers = ClientComparison.start(SkewedReads.class, node.address(), client, file);
          contenders.add(new Contender(client, readers, board));
          Turns.warmUp(bench, contenders.getLast(), this::writeForReaders);
        }
      }
      report(contenders, Turns.take(contenders, Turns.ROUNDS, this::writeForReaders));
    } finally {
      contenders.forEach(contender -> contender.readers().destroy());
    }
  }

  /** This process is the writer, the same for every contender: one connection, pipelined. */
  private Figure writeForReaders(Contender contender) throws IOException {
    Process readers = contender.readers();
    readers.outputWriter().append(bench.round().toMillis() * 4 + "\n").flush();
    while (readers.isAlive() && !readers.inputReader().ready()) {
      long owed = Math.min(contender.board().writesOwed(), SkewedReads.MOST_OWED);
      if (owed < SkewedReads.MOST_OWED / 8) {
        LockSupport.parkNanos(200_000);
        continue;
      }
      int[] keys = IntStream.generate(writtenKeys).limit(owed).toArray();
      String value = Scoreboard.value(++version);
      List<List<String>> writes =
          IntStream.of(keys)
              .mapToObj(key -> List.of("SET", Scoreboard.key(contender.client(), key), value))
              .toList();
      if (!node.connection().pipeline(writes).stream().allMatch(Resp.Simple.OK::equals)) {
        throw new IOException("a write was refused");
      }
      IntStream.of(keys).forEach(key -> contender.board().acknowledge(key, version));
    }
    return Figure.of(Long.parseLong(ClientComparison.answer(readers)) / 1e3);
  }

  private void report(List<Contender> contenders, List<Figure> rates) {
    int uncached = Math.min(contenders.size(), CachingClient.JEDIS_CACHE.ordinal());
    List<String> titles = contenders.stream().map(each -> each.client().title).toList();
    bench
        .table("Thousands a second", Table.Better.MORE, titles.subList(0, uncached))
        .add(SKEWED, 3, rates.subList(0, uncached));
    StringBuilder text =
        new StringBuilder(
            "| The same load | Thousands a second | Reads | Stale reads |\n|---|--:|--:|--:|");
    for (int i = 0; i < contenders.size(); i++) {
      Scoreboard board = contenders.get(i).board();
      text.append(
          "\n| %s | %,.0f | %,d | %,d |"
              .formatted(titles.get(i), rates.get(i).value(), board.reads(), board.staleReads()));
    }
    bench.add(text.toString());
  }
}
