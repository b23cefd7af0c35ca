package io.holdfast.chaos.load;

import static io.holdfast.chaos.rig.LocalCluster.CREDENTIALS;
import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.holdfast.chaos.history.Operation;
import io.holdfast.chaos.rig.Deployment;
import io.holdfast.chaos.rig.Hosts;
import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Clients that work on a shard through its faults, and record what they are told.
 *
 * <p>Some stay with one node, on its side of any partition, whatever the sentinels say: they write
 * for as long as it claims to be master, and read in any role. A deposed master therefore always
 * has someone to lie to. One more, the follower, goes where a majority of the sentinels sends it.
 * The pauses between its acknowledged writes are the outages.
 */
public final class Workload implements AutoCloseable {
  /** Hash tags in the lower and the upper half of the slots. A second shard is given the upper. */
  static final String STAYING = "{b}";

  static final String MOVING = "{a}";

  private static final int WRITERS_PER_NODE = 3;
  private static final int BEAT_MILLIS = 20;
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final Duration PAUSE = Duration.ofMillis(5);
  private static final Duration RETRY = Duration.ofMillis(20);
  private static final Duration REFRESH = Duration.ofMillis(100);

  private final Hosts hosts;
  private final Registers registers = new Registers();
  private final Counter everyones = new Counter("counter:shared");

  /** Quiet on a master that is cut off, so that only its lease can stop a stale read. */
  private final Counter followers = new Counter(STAYING + "counter:follower");

  private final Map<Address, Address> masterBySentinel = new ConcurrentHashMap<>();
  private final Clients clients = new Clients();
  private final AtomicLong writes = new AtomicLong();
  private final AtomicLong longestPause = new AtomicLong();
  private volatile long wroteAt = System.nanoTime();

  /** Starts the clients, on a shard that must be empty. */
  public Workload(Deployment deployment, Hosts hosts) {
    this.hosts = hosts;
    for (Address sentinel : deployment.sentinels()) {
      clients.repeat(RETRY, () -> watch(sentinel));
    }
    for (Address node : deployment.nodes()) {
      clients.repeat(RETRY, () -> read(node));
      for (int i = 0; i < WRITERS_PER_NODE; i++) {
        clients.repeat(RETRY, () -> write(node));
      }
    }
    clients.repeat(PAUSE, this::follow);
  }

  /** The node that most sentinels last named, or null before any has answered. */
  public Address master() {
    return masterBySentinel.values().stream()
        .collect(groupingBy(identity(), counting()))
        .entrySet()
        .stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .orElse(null);
  }

  /** Waits until writes that are sent from now on have been acknowledged. */
  public void awaitWrites() {
    long target = writes.get() + 10;
    patiently().alias("writes resume").pollInterval(RETRY).until(() -> writes.get() >= target);
  }

  /** Waits until a node other than {@code old} is master, and takes writes. */
  public void awaitSuccessorTo(Address old) {
    patiently().alias(old + " is replaced").pollInterval(RETRY).until(() -> !master().equals(old));
    awaitWrites();
  }

  /** Waits until every sentinel names the same master, which one with a frozen map never does. */
  public void awaitAgreement() {
    patiently()
        .alias("the sentinels agree")
        .until(() -> masterBySentinel.values().stream().distinct().count() == 1);
  }

  /** The longest time without an acknowledged write, of those that ended since the last call. */
  public Duration takeOutage() {
    return Duration.ofNanos(longestPause.getAndSet(0));
  }

  /** Stops the clients, reads every key from the master once more, and judges. */
  public Verdict finish() {
    awaitWrites();
    close();
    long lost = patiently().until(this::readBack, _ -> true);
    List<Operation> all = registers.operations();
    return new Verdict(
        all.size(),
        all.stream().filter(operation -> !operation.answered()).count(),
        registers.violations(),
        lost,
        followers.reads(),
        followers.staleReads(),
        List.of());
  }

  private long readBack() {
    try (ServerConnection master = open(new Socket(), master())) {
      registers.readAll(master);
      return everyones.lostWrites(master) + followers.lostWrites(master);
    }
  }

  /** A master closes its connections when it is deposed, so ROLE holds for the whole of one. */
  private void write(Address node) throws InterruptedException {
    try (ServerConnection connection = open(new Socket(), node)) {
      while (clients.areRunning()
          && !connection.call("ROLE").asList().getFirst().asText().equals("master")) {
        Thread.sleep(RETRY);
      }
      // Bursts begin on the same beat, so that they overlap although the load is light.
      for (;
          clients.areRunning();
          Thread.sleep(BEAT_MILLIS - System.currentTimeMillis() % BEAT_MILLIS)) {
        for (int i = 0; i < 3; i++) {
          registers.runOne(connection);
        }
        everyones.sendIncrement(connection);
        everyones.accept(connection.read());
      }
    }
  }

  private void read(Address node) throws InterruptedException {
    try (ServerConnection connection = open(new Socket(), node)) {
      for (; clients.areRunning(); Thread.sleep(BEAT_MILLIS)) {
        followers.read(connection);
      }
    }
  }

  /** Asks often only during an outage, so that the measure is sharp and the load light. */
  private void watch(Address sentinel) throws IOException, InterruptedException {
    try (ServerConnection connection = open(hosts.outsideSocket(), sentinel)) {
      while (clients.areRunning()) {
        Resp reply = connection.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", Deployment.SHARD);
        if (reply.isNil()) {
          return; // It has just started, and has no map yet.
        }
        List<Resp> named = reply.asList();
        masterBySentinel.put(
            sentinel, new Address(named.get(0).asText(), (int) named.get(1).asLong()));
        long askedAt = System.nanoTime();
        do {
          Thread.sleep(PAUSE);
        } while (!hasPassed(wroteAt, PAUSE.multipliedBy(2)) && !hasPassed(askedAt, REFRESH));
      }
    }
  }

  private void follow() throws IOException, InterruptedException {
    Address master = master();
    if (master == null) {
      return;
    }
    try (ServerConnection connection = open(hosts.outsideSocket(), master)) {
      for (; clients.areRunning(); Thread.sleep(PAUSE)) {
        followers.sendIncrement(connection);
        long sentAt = System.nanoTime();
        Optional<Resp> reply = Optional.empty();
        while (reply.isEmpty() && master.equals(master()) && !hasPassed(sentAt, TIMEOUT)) {
          reply = connection.poll(PAUSE);
        }
        if (reply.isEmpty() || !followers.accept(reply.get())) {
          return;
        }
        long now = System.nanoTime();
        longestPause.accumulateAndGet(now - wroteAt, Math::max);
        wroteAt = now;
        writes.incrementAndGet();
      }
    }
  }

  private static boolean hasPassed(long since, Duration time) {
    return System.nanoTime() - since > time.toNanos();
  }

  private static ServerConnection open(Socket socket, Address address) {
    return ServerConnection.open(
        socket, address.host(), address.port(), TIMEOUT, CREDENTIALS.password());
  }

  /** Waits for every client to end, and throws what any of them did not expect. */
  @Override
  public void close() {
    clients.close();
  }
}
