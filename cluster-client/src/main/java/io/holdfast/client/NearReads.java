package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a view's reads through the {@link NearCache}: from it if it can, and else into it. */
final class NearReads {
  /** The reads whose replies follow from one key's value alone, and not from time or chance. */
  private static final Set<String> OF_ONE_KEY =
      Set.of(
          ("GET STRLEN GETRANGE GETBIT BITCOUNT BITPOS EXISTS TYPE"
                  + " HGET HMGET HGETALL HEXISTS HLEN HKEYS HVALS HSTRLEN"
                  + " SMEMBERS SISMEMBER SMISMEMBER SCARD"
                  + " ZSCORE ZMSCORE ZCARD ZCOUNT ZLEXCOUNT ZRANK ZREVRANK ZRANGE ZREVRANGE"
                  + " ZRANGEBYSCORE ZREVRANGEBYSCORE ZRANGEBYLEX ZREVRANGEBYLEX")
              .split(" "));

  private final NearCache cache;
  private final Engine engine;
  private final long timeoutNanos;

  NearReads(NearCache cache, Engine engine, long timeoutNanos) {
    this.cache = cache;
    this.engine = engine;
    this.timeoutNanos = timeoutNanos;
  }

  static boolean covers(Command command) {
    return !command.isWrite()
        && command.hasKey()
        && (isMget(command)
            || (OF_ONE_KEY.contains(command.name()) && command.footprint() != Command.ANY_KEY));
  }

  /** Runs a command that it {@link #covers}, and waits for the reply. */
  Resp read(Command command) {
    if (isMget(command)) {
      return readStrings(command);
    }
    String key = command.firstKey();
    String words = wordsOf(command);
    Resp cached = cache.reply(key, words);
    return cached != null ? cached : engine.runBlocking(miss(command, key, words, reply -> reply));
  }

  /** The same, as a future. */
  <T extends @Nullable Object> CompletableFuture<T> start(
      Command command, Function<Resp, T> reader) {
    Call<T> call;
    if (isMget(command)) {
      List<String> keys = keysOf(command);
      List<String> missing = new ArrayList<>();
      Resp cached = cache.strings(keys, missing);
      if (cached != null) {
        cache.countHits(keys.size());
        return answered(command, reader, cached);
      }
      // To go again after the fills would let this thread's later writes overtake it.
      call = newCall(command, reader);
      engine.start(call, true);
      fill(missing, true);
      return call;
    }
    String key = command.firstKey();
    String words = wordsOf(command);
    Resp cached = cache.reply(key, words);
    if (cached != null) {
      return answered(command, reader, cached);
    }
    call = miss(command, key, words, reader);
    engine.start(call, true);
    return call;
  }

  /**
   * MGET shows one moment. If a key changes while others are fetched, the server is asked whole.
   */
  private Resp readStrings(Command mget) {
    Call<Resp> whole = newCall(mget, reply -> reply);
    List<String> keys = keysOf(mget);
    List<String> missing = new ArrayList<>();
    Resp values = cache.strings(keys, missing);
    if (values == null) {
      engine.threads.checkMayBlock();
      try {
        Batch.awaitAll(fill(missing, false));
        values = cache.strings(keys, new ArrayList<>());
      } catch (ServerException e) {
        return engine.runBlocking(whole); // GET refuses other types, which MGET shows as missing.
      }
    }
    if (values == null) {
      return engine.runBlocking(whole);
    }
    cache.countHits(keys.size() - missing.size());
    return values;
  }

  private List<Call<?>> fill(List<String> keys, boolean limited) {
    List<Call<?>> calls = new ArrayList<>();
    for (String key : keys) {
      NearCache.Fetch fetch = cache.fetch(Command.read("GET").key(key), key, null);
      if (fetch != null) {
        Call<Resp> call = newCall(fetch.command(), fetch.reader());
        engine.start(call, limited);
        calls.add(call);
      }
    }
    return calls;
  }

  private <T extends @Nullable Object> Call<T> miss(
      Command command, String key, @Nullable String words, Function<Resp, T> reader) {
    NearCache.Fetch fetch = cache.fetch(command, key, words);
    return fetch == null
        ? newCall(command, reader)
        : newCall(fetch.command(), reply -> reader.apply(fetch.reader().apply(reply)));
  }

  private <T extends @Nullable Object> Call<T> answered(
      Command command, Function<Resp, T> reader, Resp reply) {
    Call<T> call = newCall(command, reader);
    call.answer(reply);
    return call;
  }

  private <T extends @Nullable Object> Call<T> newCall(Command command, Function<Resp, T> reader) {
    return engine.newCall(command, reader, timeoutNanos, false);
  }

  private static @Nullable String wordsOf(Command command) {
    return command.name().equals("GET") && command.wordCount() == 2 ? null : command.words();
  }

  private static boolean isMget(Command command) {
    return command.name().equals("MGET");
  }

  private static List<String> keysOf(Command mget) {
    return mget.arguments().stream().map(Keys::of).toList();
  }
}
