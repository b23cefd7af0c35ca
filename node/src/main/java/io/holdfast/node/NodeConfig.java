package io.holdfast.node;

import io.holdfast.node.disk.Disk;
import io.holdfast.node.disk.SystemDisk;
import io.holdfast.node.server.UnixSocket;
import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Binding;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.cluster.Durability;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What a node starts with.
 *
 * @param port 0 lets the system choose
 * @param clusterPort 0 for the default, which a node goes without if it cannot have it
 * @param memcachedPort 0 for none
 * @param memcachedOpen whether that port admits clients without the password
 * @param unixSocket serves what {@code port} does
 * @param durability what holds until the cluster has a setting of that name
 * @param disk opens the directory for the snapshot and the log
 * @param sentinels empty for a node that stands alone
 * @param keyspaceEvents the first value of {@code notify-keyspace-events}
 * @param wallClock epoch milliseconds
 */
public record NodeConfig(
    int port,
    int clusterPort,
    int memcachedPort,
    boolean memcachedOpen,
    @Nullable UnixSocket unixSocket,
    Path dir,
    String bind,
    @Nullable String announce,
    Credentials credentials,
    long maxMemory,
    EvictionPolicy policy,
    Durability durability,
    Function<Path, Disk> disk,
    String keyspaceEvents,
    int threads,
    int maxClients,
    List<Address> sentinels,
    String shard,
    boolean standby,
    LongSupplier wallClock) {

  public static final long LEAST_MEMORY = 1 << 20;
  private static final long MOST_MEMORY = 1L << 40;
  private static final int MOST_THREADS = 256;
  public static final int MOST_CLIENTS = 100_000;
  public static final int USUAL_CLIENTS = 10_000;

  public NodeConfig {
    sentinels = List.copyOf(sentinels);
    keyspaceEvents = ClusterSetting.NOTIFY_KEYSPACE_EVENTS.checked(keyspaceEvents);
    if (maxMemory < LEAST_MEMORY || maxMemory > MOST_MEMORY) {
      throw new IllegalArgumentException("--maxmemory must be between 1mb and 1tb");
    }
    if (maxClients < 1 || maxClients > MOST_CLIENTS) {
      throw new IllegalArgumentException("--maxclients must be between 1 and " + MOST_CLIENTS);
    }
    if (threads < 1 || threads > MOST_THREADS) {
      throw new IllegalArgumentException("--threads must be between 1 and " + MOST_THREADS);
    }
  }

  /** Starts from a stand-alone node on loopback, at a port that the system chooses. */
  public static Builder in(Path dir) {
    return new Builder(dir);
  }

  boolean inCluster() {
    return !sentinels.isEmpty();
  }

  /** Sets what differs from the defaults. */
  public static final class Builder {
    private final Path dir;
    private int port;
    private int clusterPort;
    private int memcachedPort;
    private boolean memcachedOpen;
    private @Nullable UnixSocket unixSocket;
    private String bind = Binding.DEFAULT_BIND;
    private @Nullable String announce;
    private Credentials credentials = Credentials.NONE;
    private long maxMemory = 1 << 30;
    private EvictionPolicy policy = EvictionPolicy.ALLKEYS_LRU;
    private Durability durability = Durability.LOG;
    private Function<Path, Disk> disk = SystemDisk::new;
    private String keyspaceEvents = "";
    private int threads = 1;
    private int maxClients = USUAL_CLIENTS;
    private List<Address> sentinels = List.of();
    private String shard = "main";
    private boolean standby;
    private LongSupplier wallClock = System::currentTimeMillis;

    private Builder(Path dir) {
      this.dir = dir;
    }

    public Builder port(int port) {
      this.port = port;
      return this;
    }

    public Builder clusterPort(int port) {
      this.clusterPort = port;
      return this;
    }

    public Builder memcachedPort(int port) {
      this.memcachedPort = port;
      return this;
    }

    public Builder memcachedOpen(boolean open) {
      this.memcachedOpen = open;
      return this;
    }

    public Builder unixSocket(@Nullable UnixSocket socket) {
      this.unixSocket = socket;
      return this;
    }

    public Builder bind(String bind, @Nullable String announce) {
      this.bind = bind;
      this.announce = announce;
      return this;
    }

    public Builder credentials(Credentials credentials) {
      this.credentials = credentials;
      return this;
    }

    public Builder maxMemory(long bytes) {
      this.maxMemory = bytes;
      return this;
    }

    public Builder policy(EvictionPolicy policy) {
      this.policy = policy;
      return this;
    }

    public Builder durability(Durability level) {
      this.durability = level;
      return this;
    }

    public Builder disk(Function<Path, Disk> opener) {
      this.disk = opener;
      return this;
    }

    public Builder keyspaceEvents(String classes) {
      this.keyspaceEvents = classes;
      return this;
    }

    public Builder threads(int threads) {
      this.threads = threads;
      return this;
    }

    public Builder maxClients(int maxClients) {
      this.maxClients = maxClients;
      return this;
    }

    public Builder join(List<Address> sentinels, String shard, boolean standby) {
      this.sentinels = sentinels;
      this.shard = shard;
      this.standby = standby;
      return this;
    }

    public Builder wallClock(LongSupplier millis) {
      this.wallClock = millis;
      return this;
    }

    public NodeConfig build() {
      return new NodeConfig(
          port,
          clusterPort,
          memcachedPort,
          memcachedOpen,
          unixSocket,
          dir,
          bind,
          announce,
          credentials,
          maxMemory,
          policy,
          durability,
          disk,
          keyspaceEvents,
          threads,
          maxClients,
          sentinels,
          shard,
          standby,
          wallClock);
    }
  }
}
