package io.holdfast.chaos.clients;

import static io.holdfast.chaos.clients.Script.PEERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.protocol.Address;
import io.lettuce.core.cluster.RedisClusterClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisCluster;

/** Someone else's client, with its default settings but for the address and the password. */
public record StockClient(
    String name, BiConsumer<String, String> set, UnaryOperator<String> get, Runnable close) {
  private static final String PASSWORD = LocalCluster.CREDENTIALS.password();

  /** One part of an application, which is closed as a whole. */
  StockClient(String name, BiConsumer<String, String> set, UnaryOperator<String> get) {
    this(name, set, get, () -> {});
  }

  /** One connection, which knows of no cluster, never reconnects and never retries. */
  public static StockClient plainJedis(Address proxy) {
    var config = DefaultJedisClientConfig.builder().password(PASSWORD).timeoutMillis(30_000);
    Jedis jedis = new Jedis(proxy.host(), proxy.port(), config.build());
    return new StockClient("Jedis at the proxy", jedis::set, jedis::get, jedis::close);
  }

  @SuppressWarnings("deprecation") // It is the class that applications have.
  public static StockClient jedis(Address seed) {
    var jedis =
        new JedisCluster(
            Set.of(new HostAndPort(seed.host(), seed.port())),
            DefaultJedisClientConfig.builder().password(PASSWORD).build());
    return new StockClient("JedisCluster", jedis::set, jedis::get, jedis::close);
  }

  /** It keeps a command for a dead node until the timeout, which is a minute by default. */
  public static StockClient lettuce(Address seed) {
    var client = RedisClusterClient.create("redis://:" + PASSWORD + "@" + seed + "?timeout=10s");
    var commands = client.connect().sync();
    return new StockClient("Lettuce", commands::set, commands::get, client::close);
  }

  /** It writes under a lock, which takes scripts and WAIT. It reads from replicas. */
  public static StockClient redisson(Address seed) {
    Config config = new Config().setCodec(StringCodec.INSTANCE).setPassword(PASSWORD);
    config.useClusterServers().addNodeAddress("redis://" + seed);
    RedissonClient client = Redisson.create(config);
    BiConsumer<String, String> set =
        (key, value) -> {
          RLock lock = client.getLock("lock:" + key);
          lock.lock(60, SECONDS);
          try {
            client.getBucket(key).set(value);
          } finally {
            lock.unlock();
          }
        };
    return new StockClient(
        "Redisson", set, key -> client.<String>getBucket(key).get(), client::shutdown);
  }

  /**
   * {@code mode} is "cluster", with one node's cluster port, "sentinel", or "caching", with a
   * proxy.
   */
  public static StockClient redisPy(String mode, List<Address> servers) throws IOException {
    return script(PEERS + "/redis-py/bin/python", "redis_py.py", mode, servers);
  }

  /** Takes what {@link #redisPy} does. */
  public static StockClient ioredis(String mode, List<Address> servers) throws IOException {
    return script("node", "ioredis.js", mode, servers);
  }

  public static StockClient valkeyCli(Address seed) {
    BiConsumer<String, String> set =
        (key, value) -> {
          String answer = valkey("cli", seed, "-c", "SET", key, value);
          if (!answer.equals("OK")) {
            throw new IllegalStateException(answer);
          }
        };
    return new StockClient("valkey-cli", set, key -> valkey("cli", seed, "-c", "GET", key));
  }

  /** Runs one of Valkey's tools, and returns what it printed if it succeeded. */
  public static String valkey(String tool, Address server, Object... words) {
    List<String> line = new ArrayList<>(List.of(PEERS + "/valkey/bin/valkey-" + tool));
    line.addAll(List.of("-h", server.host(), "-p", "" + server.port(), "-a", PASSWORD));
    line.addAll(tool.equals("cli") ? List.of("--no-auth-warning") : List.of());
    Stream.of(words).forEach(word -> line.add(word.toString()));
    try {
      Process process = new ProcessBuilder(line).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(output);
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static StockClient script(
      String interpreter, String file, String mode, List<Address> servers) throws IOException {
    var builder = new ProcessBuilder(interpreter, Script.SOURCES + "/" + file, PASSWORD, mode);
    servers.forEach(server -> builder.command().add(server.toString()));
    builder.environment().put("NODE_PATH", PEERS + "/ioredis/node_modules");
    var script = new Script(builder);
    return new StockClient(
        file,
        (key, value) -> script.ask("SET " + key + " " + value),
        key -> script.ask("GET " + key),
        script::close);
  }
}
