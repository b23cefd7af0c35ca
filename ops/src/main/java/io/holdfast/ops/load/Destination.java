package io.holdfast.ops.load;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.ops.admin.Cluster;
import io.holdfast.ops.admin.Deadline;
import io.holdfast.ops.admin.Info;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.protocol.resp.Resp;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where a load goes: a cluster, a stand-alone node, or one Redis or Valkey. */
public final class Destination {
  private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(20);
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Duration PAUSE = Duration.ofMillis(50);
  private static final Set<String> PASSING =
      Set.of("READONLY", "LOADING", "MASTERDOWN", "CLUSTERDOWN", "TRYAGAIN", "BUSY", "NOREPLICAS");

  /** A shard's master, as of some map. */
  public record Master(String shard, Address address, List<SlotRange> slots) {}

  /** Work that is safe to repeat. */
  public interface Attempt<T> {
    T run() throws InterruptedException;
  }

  private final Cluster cluster;
  private final @Nullable Address only;
  private final boolean holdfast;

  private Destination(Cluster cluster, @Nullable Address only, boolean holdfast) {
    this.cluster = cluster;
    this.only = only;
    this.holdfast = holdfast;
  }

  /** The server at {@code into}, or the cluster that it belongs to; if null, {@code cluster}. */
  public static Destination of(Cluster cluster, @Nullable Address into) {
    if (into == null) {
      return new Destination(cluster, null, true);
    }
    try (ServerConnection server = cluster.open(into, Cluster.TIMEOUT)) {
      server.call("PING");
      Resp reply = server.tryCall("HF.CLUSTER");
      if (reply instanceof Resp.Err || reply.isNil()) {
        return new Destination(cluster, into, reply.isNil());
      }
      List<Address> sentinels =
          reply.asList().stream().skip(1).map(Resp::asText).map(Address::parse).toList();
      return new Destination(new Cluster(sentinels, cluster.credentials()), null, true);
    }
  }

  public boolean isHoldfast() {
    return holdfast;
  }

  /** Empty for a server that stands alone. */
  public Optional<Cluster> cluster() {
    return only == null ? Optional.of(cluster) : Optional.empty();
  }

  /** One for each shard. Between them they have every slot. */
  public List<Master> masters() throws InterruptedException {
    if (only != null) {
      return List.of(new Master(only.toString(), only, List.of(SlotRange.ALL)));
    }
    List<Master> masters =
        cluster.status().map().shards().values().stream()
            .map(shard -> new Master(shard.name(), shard.masterNode().address(), shard.slots()))
            .toList();
    if (masters.isEmpty()) {
      throw new Failure("no node has joined the cluster");
    }
    return masters;
  }

  /** A connection that takes any key, since a node forwards those of other shards. */
  public ServerConnection open() throws InterruptedException {
    return open(masters().getFirst().address());
  }

  public ServerConnection open(Address address) {
    return open(socket(), address);
  }

  ServerConnection open(Socket socket, Address address) {
    Credentials credentials = cluster.credentials();
    String password = credentials.hasPassword() ? credentials.password() : null;
    return ServerConnection.open(socket, address.host(), address.port(), REPLY_TIMEOUT, password);
  }

  Socket socket() {
    return cluster.credentials().socket();
  }

  /** Each master's INFO. */
  public List<Info> survey() throws InterruptedException {
    return askEach(Info::of);
  }

  /** What must be added to this host's clock to get the destination's, in milliseconds. */
  public long clockOffset() throws InterruptedException {
    return askEach(server -> millis(server.call("TIME")) - System.currentTimeMillis()).getFirst();
  }

  /** Reads a reply to TIME. */
  public static long millis(Resp time) {
    List<Long> parts = time.asList().stream().map(Resp::asText).map(Long::valueOf).toList();
    return parts.get(0) * 1000 + parts.get(1) / 1000;
  }

  /** Puts a question to every master. It may be put more than once. */
  public <T> List<T> askEach(Function<ServerConnection, T> question) throws InterruptedException {
    return patiently(
        () -> {
          List<T> answers = new ArrayList<>();
          for (Master master : masters()) {
            try (ServerConnection server = open(master.address())) {
              answers.add(question.apply(server));
            }
          }
          return answers;
        });
  }

  /** Whether an error with this code means "not here" or "not now". */
  public static boolean isPassing(String code) {
    return PASSING.contains(code);
  }

  /** Tries again through a failover, a restart or a slot move. */
  public <T> T patiently(Attempt<T> attempt) throws InterruptedException {
    Deadline deadline = Deadline.after(PATIENCE);
    while (true) {
      try {
        return attempt.run();
      } catch (UncheckedIOException | ServerException e) {
        if (e instanceof ServerException refusal && !isPassing(refusal.code())) {
          throw e;
        }
        if (deadline.hasPassed()) {
          throw new Failure("gave up after two minutes: " + e.getMessage(), e);
        }
      }
      Thread.sleep(PAUSE);
    }
  }
}
