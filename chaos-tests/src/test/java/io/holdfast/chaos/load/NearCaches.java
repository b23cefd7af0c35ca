package io.holdfast.chaos.load;

import static io.holdfast.chaos.rig.LocalCluster.patiently;

import io.holdfast.chaos.load.NearReader.Count;
import io.holdfast.chaos.rig.Program;
import io.holdfast.client.Command;
import io.holdfast.client.HoldfastClient;
import io.holdfast.client.HoldfastException;
import io.holdfast.client.ServerConnection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Two near caches that must never show a counter below what its writer has been told.
 *
 * <p>One is a process inside a site, so a partition cuts it off, with or without the master; and it
 * is frozen again and again. The other is in this process, and again and again its I/O thread is
 * stuck while its reader goes on: it hears nothing, and does not know.
 */
public final class NearCaches implements Audited {
  private static final Duration BETWEEN_WRITES = Duration.ofMillis(40);
  private static final Duration BETWEEN_STALLS = Duration.ofMillis(900);

  /** Longer than a lease. */
  private static final Duration STALL = Duration.ofMillis(300);

  private final NearReader reader;
  private final HoldfastClient<String> writer;
  private final HoldfastClient<String> near;
  private final Program remote;
  private final Clients clients = new Clients();

  /** {@code site} is the command that runs a process inside one. */
  public NearCaches(Path home, String sentinels, List<String> site) {
    Path accounts;
    try {
      accounts = Files.createTempFile(home, "near", ".accounts");
      reader = new NearReader(accounts);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    remote = Program.java(home.resolve("near.log"), site, NearReader.class, accounts, sentinels);
    writer = NearReader.connect(sentinels);
    near = NearReader.nearCacheOf(NearReader.connect(sentinels));
    NearReader.KEYS.forEach(key -> clients.repeat(BETWEEN_WRITES, () -> increment(key)));
    clients.repeat(NearReader.PAUSE, () -> reader.readEach(near, Count.HITS_HERE));
    patiently()
        .alias("both near caches have hits")
        .until(() -> reader.count(Count.HITS_HERE) > 0 && reader.count(Count.HITS_THERE) > 0);
    clients.repeat(BETWEEN_STALLS, this::freezeTheRemoteOne);
    clients.repeat(BETWEEN_STALLS.plus(STALL.multipliedBy(2)), this::deafenTheLocalOne);
  }

  /** To test the check: caches a key as the protocol says, but serves it with no lease. */
  public void readWithoutALease(ServerConnection master) {
    String key = NearReader.KEYS.getFirst();
    master.call("HELLO", 3);
    long id = master.call("HF.NEAR", "OPEN").asLong();
    increment(key);
    String cached = master.call("HF.READ", id, "GET", key).asList().getLast().asText();
    increment(key);
    reader.check(key, _ -> cached);
  }

  @Override
  public Finding finish() {
    boolean survived = remote.isAlive();
    close();
    long stale = reader.count(Count.STALE);
    return new Finding(
        "%d reads through near caches, %d and %d of them hits"
            .formatted(
                reader.count(Count.READS),
                reader.count(Count.HITS_HERE),
                reader.count(Count.HITS_THERE)),
        stale > 0
            ? List.of(stale + " reads missed an acknowledged write")
            : survived ? List.of() : List.of("a reader has ended: " + remote.output()));
  }

  @Override
  public void close() {
    try (writer;
        near;
        remote) {
      clients.close();
    }
  }

  private void increment(String key) {
    try {
      reader.acknowledged(key, writer.incr(key));
    } catch (HoldfastException _) {
      // Nothing was acknowledged, so nothing more is promised.
    }
  }

  private void freezeTheRemoteOne() throws InterruptedException {
    if (remote.isAlive()) {
      remote.signal("STOP");
      Thread.sleep(STALL);
      remote.signal("CONT");
    }
  }

  private void deafenTheLocalOne() {
    var _ =
        near.async()
            .run(
                Command.read("PING"),
                reply -> {
                  LockSupport.parkNanos(STALL.toNanos());
                  return reply;
                });
  }
}
