package io.holdfast.chaos.load;

import static io.holdfast.chaos.rig.LocalCluster.CREDENTIALS;
import static io.holdfast.chaos.rig.LocalCluster.patiently;

import io.holdfast.chaos.rig.Deployment;
import io.holdfast.client.HoldfastException;
import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A producer of numbered jobs, and consumers that take them with BLPOP as fast as they can. Like
 * stock clients they send no tokens, and ask a sentinel for the master after any failure.
 */
public final class JobQueue implements AutoCloseable {
  public static final int CONSUMERS = 12;
  private static final int JOBS_PER_PUSH = 50;
  private static final int LONGEST_BACKLOG = 1000;
  private static final long REST_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  /** A job is lost if its push was acknowledged and no consumer got it. No push is sent twice. */
  public record Tally(int delivered, int lost, int duplicated) {}

  private final Deployment cluster;
  private final Duration rest;
  private final Thread producer;
  private final List<Thread> consumers;
  private final BitSet acknowledged = new BitSet();
  private final BitSet delivered = new BitSet();
  private final Set<Thread> stopped = ConcurrentHashMap.newKeySet();
  private int duplicated;
  private int nextJob;

  public JobQueue(Deployment cluster) {
    this(cluster, Duration.ZERO);
  }

  /** With a rest after each push, which leaves the processors to servers that are starting. */
  public JobQueue(Deployment cluster, Duration rest) {
    this.rest = rest;
    this.cluster = cluster;
    producer = repeat(this::produce);
    consumers = IntStream.range(0, CONSUMERS).mapToObj(_ -> repeat(this::consume)).toList();
  }

  public Address master() {
    try (ServerConnection sentinel = open(cluster.sentinels().getFirst())) {
      List<Resp> named =
          sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", Deployment.SHARD).asList();
      return Address.parse(named.getFirst().asText() + ":" + named.getLast().asText());
    }
  }

  public void awaitDeliveries(int more) {
    int before = tally().delivered();
    patiently().until(() -> tally().delivered() >= before + more);
  }

  /** Stops producing, and lets the consumers empty the queue. */
  public Tally finish() {
    stop(List.of(producer));
    try (ServerConnection master = open(master())) {
      patiently().until(() -> master.call("LLEN", "jobs").asLong() == 0);
    }
    stop(consumers);
    return tally();
  }

  private synchronized Tally tally() {
    BitSet lost = (BitSet) acknowledged.clone();
    lost.andNot(delivered);
    return new Tally(delivered.cardinality(), lost.cardinality(), duplicated);
  }

  private void produce(ServerConnection master) {
    int first = nextJob;
    nextJob += JOBS_PER_PUSH;
    List<Object> push = new ArrayList<>(List.of("RPUSH", "jobs"));
    IntStream.range(first, nextJob).forEach(push::add);
    long backlog = master.call(push.toArray()).asLong();
    synchronized (this) {
      acknowledged.set(first, nextJob);
    }
    LockSupport.parkNanos(rest.toNanos());
    if (backlog > LONGEST_BACKLOG) {
      LockSupport.parkNanos(REST_NANOS * backlog / LONGEST_BACKLOG);
    }
  }

  private void consume(ServerConnection master) {
    Resp popped = master.call("BLPOP", "jobs", 1);
    if (!popped.isNil()) {
      deliver(Integer.parseInt(popped.asList().getLast().asText()));
    }
  }

  private synchronized void deliver(int job) {
    duplicated += delivered.get(job) ? 1 : 0;
    delivered.set(job);
  }

  private Thread repeat(Consumer<ServerConnection> step) {
    return Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              while (isWanted()) {
                try (ServerConnection master = open(master())) {
                  while (isWanted()) {
                    step.accept(master);
                  }
                } catch (HoldfastException | UncheckedIOException e) {
                  LockSupport.parkNanos(REST_NANOS);
                }
              }
            });
  }

  private boolean isWanted() {
    return !stopped.contains(Thread.currentThread());
  }

  /** A thread finishes its call first, so that no reply goes uncounted. */
  private void stop(List<Thread> threads) {
    stopped.addAll(threads);
    patiently().until(() -> threads.stream().noneMatch(Thread::isAlive));
  }

  private static ServerConnection open(Address address) {
    return ServerConnection.open(
        address.host(), address.port(), Duration.ofSeconds(10), CREDENTIALS.password());
  }

  @Override
  public void close() {
    stopped.add(producer);
    stopped.addAll(consumers);
  }
}
