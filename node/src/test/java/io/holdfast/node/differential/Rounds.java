package io.holdfast.node.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.store.Store;
import io.holdfast.node.store.Type;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Seeded sequences of commands. Each starts from empty databases and stands alone. */
final class Rounds {
  /** Every file that Redis 7.2 can judge, at once. */
  static final String MIXED = "mixed";

  /** For a longer search: {@code -Drounds=2000 -Dseed=7}. */
  static final int COUNT = Integer.getInteger("rounds", 40);

  static final long FIRST_SEED = Long.getLong("seed", 1) * 1_000_000;

  private static final int STEPS = 400;

  private final List<Grammar> grammars;
  private final Comparison greeting;

  Rounds(String family) {
    List<String> files =
        family.equals(MIXED)
            ? Grammar.families().stream().filter(name -> !Grammar.needsValkey(name)).toList()
            : List.of(family);
    grammars = files.stream().map(Grammar::new).toList();
    greeting = Grammar.needsValkey(family) ? Comparison.TYPE : Comparison.SHAPE; // It has a module.
  }

  /** {@code -Dfamily=strings} picks one. */
  static List<String> families() {
    String only = System.getProperty("family");
    return only != null
        ? List.of(only)
        : Stream.concat(Grammar.families().stream(), Stream.of(MIXED)).toList();
  }

  /** Odd seeds speak RESP3. */
  List<Step> round(long seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    List<Step> steps = new ArrayList<>();
    steps.add(Step.of(Comparison.EXACT, "RESET"));
    steps.add(Step.of(greeting, "HELLO", seed % 2 == 0 ? "2" : "3"));
    steps.add(Step.of(Comparison.EXACT, "FLUSHALL"));
    while (steps.size() < STEPS) {
      steps.addAll(grammars.get(random.nextInt(grammars.size())).next(random));
    }
    return steps;
  }

  /** Commands that read out everything that this server holds. */
  static List<Step> inventory(ServerConnection server) {
    List<Step> steps = new ArrayList<>();
    for (int db = 0; db < Store.DATABASES; db++) {
      steps.add(Step.of(Comparison.EXACT, "SELECT", Integer.toString(db)));
      steps.add(Step.of(Comparison.UNORDERED, "KEYS", "*"));
      server.call("SELECT", db);
      for (Resp name : server.call("KEYS", "*").asList()) {
        String key = new String(name.asBytes(), ISO_8859_1);
        steps.add(Step.of(Comparison.MILLISECONDS, "PEXPIRETIME", key));
        steps.add(
            switch (Type.valueOf(
                server.call("TYPE", name.asBytes()).asText().toUpperCase(Locale.ROOT))) {
              case STRING ->
                  // A HyperLogLog's header has a cached count, which only the peers write.
                  server.call("GETRANGE", name.asBytes(), 0, 3).asText().equals("HYLL")
                      ? Step.of(Comparison.EXACT, "GETRANGE", key, "16", "-1")
                      : Step.of(Comparison.EXACT, "GET", key);
              case HASH -> Step.of(Comparison.PAIRS, "HGETALL", key);
              case LIST -> Step.of(Comparison.EXACT, "LRANGE", key, "0", "-1");
              case SET -> Step.of(Comparison.UNORDERED, "SMEMBERS", key);
              case ZSET -> Step.of(Comparison.EXACT, "ZRANGE", key, "0", "-1", "WITHSCORES");
              case STREAM ->
                  Step.of(Comparison.STREAM, "XINFO", "STREAM", key, "FULL", "COUNT", "0");
            });
      }
    }
    return steps;
  }
}
