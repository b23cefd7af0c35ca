package io.holdfast.sentinel.raft;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.link.ClusterSecret;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import io.holdfast.protocol.link.LinkException;
import io.holdfast.protocol.link.Peers;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Carries Raft's calls between sentinels, over links with mutual TLS on the Raft port.
 *
 * <p>Ratis's own transports keep a peer's address in the replicated configuration, where it cannot
 * change under the same id, least of all when every address has changed and no majority can meet.
 * Here the configuration holds ids alone, and {@link #route} says where they are now. Each call
 * names the id it is for, so a blank sentinel at an old voter's address cannot answer in its name.
 */
public final class RaftTransport implements AutoCloseable {
  private static final long CALL_TIMEOUT_MILLIS = 1000;
  private static final long SNAPSHOT_TIMEOUT_MILLIS = 10_000;
  private static final int WORKERS = 2;
  private static final int MAX_QUEUED_CALLS = 64;

  enum Kind {
    VOTE,
    APPEND,
    SNAPSHOT,
    ELECT
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
  @JsonSubTypes({
    @JsonSubTypes.Type(Call.class),
    @JsonSubTypes.Type(Reply.class),
    @JsonSubTypes.Type(Failure.class),
    @JsonSubTypes.Type(Ping.class)
  })
  private sealed interface Packet {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Call(long number, Address replyTo, String to, Kind kind, byte[] body)
      implements Packet {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Reply(long number, byte[] body) implements Packet {}

  private record Failure(long number, String why) implements Packet {}

  /** Keeps followers linked to each other, so that an election waits for no handshake. */
  private record Ping() implements Packet {}

  private record Pending(Address to, CompletableFuture<byte[]> reply) {}

  private final EventLoop loop;
  private final Address self;
  private final LinkAcceptor acceptor;
  private final Peers<Packet> peers;
  private final Map<Long, Pending> pending = new ConcurrentHashMap<>();
  private final AtomicReference<@Nullable LinkRpc> server = new AtomicReference<>();

  /** From a random start, so that a reply to this address's last process matches no call. */
  private final AtomicLong numbers = new AtomicLong(ThreadLocalRandom.current().nextLong());

  private final ExecutorService workers =
      new ThreadPoolExecutor(
          WORKERS,
          WORKERS,
          0,
          SECONDS,
          new ArrayBlockingQueue<>(MAX_QUEUED_CALLS),
          new DefaultThreadFactory("raft-calls", true),
          new ThreadPoolExecutor.DiscardPolicy()); // The caller times out and tries again.
  private volatile Map<String, Address> addresses = Map.of();

  /** The caller listens on {@code self}, the announced Raft address, for {@link #acceptor}. */
  @SuppressWarnings("FutureReturnValueIgnored") // The pings end with the loop.
  public RaftTransport(EventLoop loop, Address self, ClusterSecret secret) {
    this.loop = loop;
    this.self = self;
    acceptor = LinkAcceptor.alwaysEncrypting(secret);
    peers =
        new Peers<>(loop, LinkDialer.alwaysEncrypting(secret), acceptor, Packet.class, new Inbox());
    loop.scheduleWithFixedDelay(this::ping, 1, 1, SECONDS);
  }

  public LinkAcceptor acceptor() {
    return acceptor;
  }

  /** Sets the Raft address of each other sentinel, by id. */
  public void route(Map<String, Address> others) {
    addresses = Map.copyOf(others);
  }

  public Address self() {
    return self;
  }

  void deliverTo(LinkRpc rpc) {
    server.set(rpc);
  }

  void stopDeliveringTo(LinkRpc rpc) {
    server.compareAndSet(rpc, null);
  }

  /** Blocks one of Ratis's threads until the reply comes. */
  byte[] call(String peer, Kind kind, byte[] request) throws IOException {
    Address to = addresses.get(peer);
    if (to == null) {
      throw new IOException("no address is known for " + peer);
    }
    long number = numbers.incrementAndGet();
    CompletableFuture<byte[]> reply = new CompletableFuture<>();
    pending.put(number, new Pending(to, reply));
    try {
      send(to, new Call(number, self, peer, kind, request));
      return reply.get(
          kind == Kind.SNAPSHOT ? SNAPSHOT_TIMEOUT_MILLIS : CALL_TIMEOUT_MILLIS, MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } catch (ExecutionException | TimeoutException | RejectedExecutionException e) {
      throw new IOException(kind + " to " + to + " failed", e);
    } finally {
      pending.remove(number);
    }
  }

  private void send(Address to, Packet packet) {
    loop.execute(() -> peers.send(to, packet));
  }

  private void ping() {
    addresses.values().forEach(address -> peers.send(address, new Ping()));
  }

  private Packet answer(Call call) {
    LinkRpc rpc = server.get();
    if (rpc == null || !rpc.id().equals(call.to())) {
      return new Failure(call.number(), call.to() + " is not here");
    }
    try {
      return new Reply(call.number(), rpc.serve(call.kind(), call.body()));
    } catch (IOException | RuntimeException e) {
      return new Failure(call.number(), e.toString());
    }
  }

  @Override
  public void close() {
    workers.shutdownNow();
    loop.submit(peers::close).syncUninterruptibly();
  }

  private final class Inbox implements Peers.Listener<Packet> {
    @Override
    public void received(Packet packet) {
      switch (packet) {
        case Call call -> workers.execute(() -> send(call.replyTo(), answer(call)));
        case Reply(long number, byte[] body) -> replyTo(number).complete(body);
        case Failure(long number, String why) ->
            replyTo(number).completeExceptionally(new IOException(why));
        case Ping _ -> {}
      }
    }

    @Override
    public void disconnected(Address address) {
      failCallsTo(address, new IOException("the link closed"));
    }

    @Override
    public void unreachable(Address address, LinkException why) {
      failCallsTo(address, why);
    }

    /** A reply that comes after its call gave up goes to a future that nobody waits for. */
    private CompletableFuture<byte[]> replyTo(long number) {
      Pending call = pending.get(number);
      return call == null ? new CompletableFuture<>() : call.reply();
    }

    private void failCallsTo(Address address, IOException why) {
      for (Pending call : pending.values()) {
        if (call.to().equals(address)) {
          call.reply().completeExceptionally(why);
        }
      }
    }
  }
}
