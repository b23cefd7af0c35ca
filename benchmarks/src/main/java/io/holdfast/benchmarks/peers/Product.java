package io.holdfast.benchmarks.peers;

import io.holdfast.protocol.cluster.Durability;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The servers that speak RESP. */
public enum Product {
  HOLDFAST("Holdfast"),
  VALKEY("Valkey"),
  REDIS("Redis");

  private final String title;

  Product(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }

  /** The command line of a server with one thread and LRU eviction, which saves only if told to. */
  public List<String> server(String maxMemory, Path dir, int port) {
    List<String> program =
        this == HOLDFAST
            ? Server.words(holdfast("node"), "--threads", 1, "--durability", "memory")
            : Server.words(
                List.of(peer(), "--save", "", "--maxmemory-policy", "allkeys-lru"),
                // The quickest way to sync and save values that do not compress.
                List.of("--rdbcompression", "no", "--repl-diskless-sync-delay", "0"),
                List.of("--repl-diskless-load", "swapdb"),
                // Or a master that gives away its last slot turns replica, and syncs.
                List.of("--cluster-allow-replica-migration", "no"));
    return Server.words(
        program, "--bind", Server.HOST, "--port", port, "--dir", dir, "--maxmemory", maxMemory);
  }

  /** What to add to that for a level of durability, or the peers' nearest to it. */
  public List<String> at(Durability level) {
    if (this == HOLDFAST) {
      return List.of("--durability", level.name().toLowerCase(Locale.ROOT));
    }
    return switch (level) {
      case MEMORY -> List.of();
      case LOG -> List.of("--appendonly", "yes", "--appendfsync", "everysec");
      case FLUSH -> List.of("--appendonly", "yes", "--appendfsync", "always");
    };
  }

  /** The start of the command line of any Holdfast process. */
  public static List<String> holdfast(String verb) {
    return List.of("./holdfast", verb, "--log-level", "error");
  }

  private String peer() {
    String usual = Path.of(System.getProperty("user.home", ""), ".cache/holdfast-peers").toString();
    String peers = System.getenv().getOrDefault("HOLDFAST_PEERS", usual);
    String name = name().toLowerCase(Locale.ROOT);
    return Path.of(peers, name, "bin", name + "-server").toString();
  }
}
