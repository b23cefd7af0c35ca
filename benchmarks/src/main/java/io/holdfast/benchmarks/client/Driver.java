package io.holdfast.benchmarks.client;

import io.holdfast.client.HoldfastClient;
import io.holdfast.client.Pipeline;
import io.holdfast.protocol.Address;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.AbstractPipeline;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.Response;

/** A client under test, used in the way its own guide recommends. */
interface Driver {
  List<String> NAMES = List.of("Holdfast", "Jedis", "Lettuce");

  void set(String key, String value);

  @Nullable String get(String key);

  /** Sets and then gets each key without waiting in between, and returns what was read. */
  List<@Nullable String> pipeline(List<String> keys, String value) throws Exception;

  static Driver open(String name, Address server, int threads) {
    return switch (name) {
      case "Holdfast" -> new Holdfast(HoldfastClient.connect(server.toString()));
      case "Jedis" -> new Jedis(jedis(server, threads));
      case "Lettuce" -> new Lettuce(lettuce(server));
      default -> throw new IllegalArgumentException("the clients are " + NAMES);
    };
  }

  static ConnectionPoolConfig pool(int threads) {
    ConnectionPoolConfig pool = new ConnectionPoolConfig();
    pool.setMaxTotal(threads);
    pool.setMaxIdle(threads);
    return pool;
  }

  private static redis.clients.jedis.RedisClient jedis(Address server, int threads) {
    return redis.clients.jedis.RedisClient.builder()
        .hostAndPort(server.host(), server.port())
        .poolConfig(pool(threads))
        .build();
  }

  static StatefulRedisConnection<String, String> lettuce(Address server) {
    return RedisClient.create(RedisURI.create(server.host(), server.port())).connect();
  }

  private static List<@Nullable String> withFutures(
      List<String> keys,
      String value,
      BiFunction<String, String, Future<?>> set,
      Function<String, Future<? extends @Nullable String>> get,
      Runnable flush)
      throws Exception {
    List<Future<?>> writes = new ArrayList<>(keys.size());
    List<Future<? extends @Nullable String>> reads = new ArrayList<>(keys.size());
    for (String key : keys) {
      writes.add(set.apply(key, value));
      reads.add(get.apply(key));
    }
    flush.run();
    reads.getLast().get();
    List<@Nullable String> values = new ArrayList<>(keys.size());
    for (int i = 0; i < keys.size(); i++) {
      writes.get(i).get();
      values.add(reads.get(i).get());
    }
    return values;
  }

  /** One client shared by all threads. */
  record Holdfast(HoldfastClient<String> client) implements Driver {
    @Override
    public void set(String key, String value) {
      client.set(key, value);
    }

    @Override
    public @Nullable String get(String key) {
      return client.get(key);
    }

    @Override
    public List<@Nullable String> pipeline(List<String> keys, String value) throws Exception {
      Pipeline<String> pipeline = client.pipeline();
      return withFutures(keys, value, pipeline::set, pipeline::get, pipeline::execute);
    }
  }

  /** A pool with a connection for each thread. */
  record Jedis(redis.clients.jedis.RedisClient client) implements Driver {
    @Override
    public void set(String key, String value) {
      client.set(key, value);
    }

    @Override
    public @Nullable String get(String key) {
      return client.get(key);
    }

    @Override
    public List<@Nullable String> pipeline(List<String> keys, String value) {
      List<Response<String>> reads = new ArrayList<>(keys.size());
      try (AbstractPipeline pipeline = client.pipelined()) {
        for (String key : keys) {
          pipeline.set(key, value);
          reads.add(pipeline.get(key));
        }
      }
      List<@Nullable String> values = new ArrayList<>(keys.size());
      reads.forEach(read -> values.add(read.get()));
      return values;
    }
  }

  /** One connection shared by all threads. A pipeline is flushed by hand, which is quicker. */
  record Lettuce(StatefulRedisConnection<String, String> connection) implements Driver {
    @Override
    public void set(String key, String value) {
      connection.sync().set(key, value);
    }

    @Override
    public @Nullable String get(String key) {
      return connection.sync().get(key);
    }

    @Override
    public List<@Nullable String> pipeline(List<String> keys, String value) throws Exception {
      connection.setAutoFlushCommands(false);
      try {
        return withFutures(
            keys,
            value,
            connection.async()::set,
            connection.async()::get,
            connection::flushCommands);
      } finally {
        connection.setAutoFlushCommands(true);
      }
    }
  }
}
