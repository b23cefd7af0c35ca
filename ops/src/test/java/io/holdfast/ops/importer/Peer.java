package io.holdfast.ops.importer;

import static io.holdfast.ops.Servers.patiently;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.Servers;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** A real Valkey or Redis on loopback, which wants a password. */
final class Peer implements AutoCloseable {
  static final String PASSWORD = Servers.SOURCE_PASSWORD;
  static final String NO_PASSWORD = "requirepass \"\"";
  static final byte[] BINARY = {0, -1, '\r', '\n'};

  final int port = Ports.free();
  final Path dir;
  final ServerConnection client;
  private final Process process;
  private final boolean open;

  /** {@code program} is a path among the peers, and each setting is a line of its configuration. */
  Peer(String program, Path dir, String... settings) throws IOException {
    this.dir = Files.createDirectories(dir);
    boolean sentinel = program.endsWith("sentinel");
    List<String> lines = new ArrayList<>(List.of("bind 127.0.0.1", "port " + port));
    if (!sentinel) {
      lines.addAll(List.of("save \"\"", "repl-diskless-sync-delay 0"));
      lines.add("requirepass \"" + PASSWORD + "\"");
      lines.add("masterauth \"" + PASSWORD + "\"");
    }
    lines.addAll(List.of(settings));
    String peers =
        Objects.requireNonNullElse(
            System.getenv("HOLDFAST_PEERS"),
            System.getProperty("user.home") + "/.cache/holdfast-peers");
    process =
        new ProcessBuilder(
                peers + "/" + program, Files.write(dir.resolve("conf"), lines).toString())
            .directory(dir.toFile())
            .redirectOutput(dir.resolve("log").toFile())
            .start();
    open = sentinel || lines.contains(NO_PASSWORD);
    client = patiently().ignoreExceptions().until(this::connect, Objects::nonNull);
  }

  ServerConnection connect() {
    var server =
        ServerConnection.open("127.0.0.1", port, Duration.ofSeconds(30), open ? null : PASSWORD);
    server.call("PING");
    return server;
  }

  String url() {
    return "redis://127.0.0.1:" + port;
  }

  /** Writes every type, small and large, in database 0. Returns commands that read it all. */
  List<List<Object>> fill(boolean fieldTtls) {
    List<List<Object>> reads = new ArrayList<>();
    long later = System.currentTimeMillis() + 3_600_000;
    client.pipeline(IntStream.range(0, 3000).mapToObj(n -> List.of("SET", "key:" + n, n)).toList());
    client.call("SET", BINARY, BINARY, "PXAT", later);
    client.call("SET", "empty", "");
    client.call("SETRANGE", "long", 17 << 20, "end");
    client.call("PFADD", "visitors", "a", "b", "c");
    for (Object key : List.of("key:0", "key:2999", "empty", "long", BINARY, "visitors")) {
      reads.add(List.of("GET", key));
    }
    for (int size : List.of(3, 10_000)) {
      add("RPUSH", "list" + size, size, 1);
      add("SADD", "set" + size, size, 1);
      add("HSET", "hash" + size, size, 2);
      add("ZADD", "zset" + size, size, 2);
      client.call("ZADD", "zset" + size, "-inf", "low", 0.1, "tenth", 1e300, "high");
      client.call("PEXPIREAT", "hash" + size, later);
      reads.add(List.of("LRANGE", "list" + size, 0, -1));
      reads.add(List.of("SORT", "set" + size, "ALPHA"));
      reads.add(List.of("ZRANGE", "zset" + size, 0, -1, "WITHSCORES"));
      reads.add(List.of("HMGET", "hash" + size, 0, 2, 2 * size - 2));
      reads.add(List.of("HLEN", "hash" + size));
      reads.add(List.of("PTTL", "list" + size));
    }
    client.pipeline(
        IntStream.range(1, 300).mapToObj(n -> List.of("XADD", "jobs", n, "n", n)).toList());
    client.call("XGROUP", "CREATE", "jobs", "workers", 0);
    client.call("XREADGROUP", "GROUP", "workers", "first", "COUNT", 5, "STREAMS", "jobs", ">");
    client.call("XDEL", "jobs", 2);
    reads.add(List.of("XRANGE", "jobs", "-", "+"));
    reads.add(List.of("XPENDING", "jobs", "workers"));
    client.call(
        "FUNCTION",
        "LOAD",
        "#!lua name=greetings\nredis.register_function('hello', function() return 'hi' end)");
    reads.add(List.of("FCALL", "hello", 0));
    if (fieldTtls) {
      client.call("HPEXPIREAT", "hash3", later, "FIELDS", 1, 2);
      reads.add(List.of("HPEXPIRETIME", "hash3", "FIELDS", 2, 0, 2));
    }
    reads.add(List.of("DBSIZE"));
    return reads;
  }

  private void add(String command, String key, int size, int wordsEach) {
    List<Object> words = new ArrayList<>(List.of(command, key));
    IntStream.range(0, size * wordsEach)
        .forEach(n -> words.add(n % wordsEach < wordsEach - 1 ? "" + n : "element " + n));
    client.call(words.toArray());
  }

  @Override
  public void close() {
    client.close();
    process.destroyForcibly().onExit().join();
  }
}
