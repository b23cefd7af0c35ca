package io.holdfast.ops.admin;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Terminal.Style;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.CrashProof;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.control.Status;
import io.holdfast.sentinel.core.ShardView;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "drill", description = "Crash a master under load, and report what it cost.")
@SuppressWarnings("NullAway.Init") // Picocli sets it.
public final class DrillVerb extends ClusterVerb {
  private static final int WRITERS = 4;
  private static final int WARM_WRITES = 100;
  private static final Duration KEY_LIFE = Duration.ofMinutes(10);
  private static final Duration LIMIT = Duration.ofSeconds(30);
  private static final Duration AFTERMATH = Duration.ofSeconds(1);
  private static final Duration POLL = Duration.ofMillis(10);

  @Parameters(paramLabel = "SHARD", arity = "0..1", description = "Needed if there are several.")
  @Nullable String name;

  @Mixin Consent consent;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws InterruptedException {
    Shard asked = choose(cluster.statusAfterElection());
    consent.require(
        terminal,
        "This crashes the master of %s, now %s."
            .formatted(asked.name(), asked.masterNode().address()));
    Status status = cluster.statusAfterElection(); // The answer may have taken a while.
    Shard shard = choose(status);
    List<String> keys = keysIn(shard);
    try (ServerConnection master = cluster.open(shard.masterNode().address(), Cluster.TIMEOUT)) {
      // With a time to live, so that even a drill that is killed leaves nothing for long.
      keys.forEach(key -> master.call("SET", key, 0, "EX", KEY_LIFE.toSeconds()));
    }
    List<DrillWriter> writers =
        keys.stream().map(key -> new DrillWriter(cluster, shard.name(), key)).toList();
    var ledgers = writers.stream().map(DrillWriter::ledger).toList();
    var load = Executors.newVirtualThreadPerTaskExecutor();
    try (var follower = new EventFollower(cluster, status.lastEvent(), terminal)) {
      writers.forEach(load::execute);
      drill(cluster, shard, ledgers, follower, terminal);
    } finally {
      load.shutdownNow();
      load.close();
      removeKeys(cluster, shard, keys, terminal);
    }
    return report(ledgers, shard.masterNode().address(), terminal);
  }

  /** Refuses a shard that the crash could harm. */
  private Shard choose(Status status) {
    if (name == null && status.shards().size() != 1) {
      throw new Failure("name the shard to drill; holdfast status lists them");
    }
    ShardView view = name == null ? status.shards().getFirst() : Cluster.shard(status, name);
    if (status.waiting() != null || view.waiting() != null || Health.copies(view).size() < 2) {
      throw new Failure(
          "shard " + view.shard().name() + " would not survive a crash now; see holdfast status");
    }
    if (view.shard().slots().isEmpty()) {
      throw new Failure("shard " + view.shard().name() + " has no slots to write to");
    }
    return view.shard();
  }

  private static List<String> keysIn(Shard shard) {
    int slot = shard.slots().getFirst().first();
    int tag =
        IntStream.iterate(0, n -> n + 1)
            .filter(n -> Slots.of("" + n) == slot)
            .findFirst()
            .orElseThrow();
    String prefix = "holdfast:drill:{" + tag + "}:" + UUID.randomUUID() + ":";
    return IntStream.range(0, WRITERS).mapToObj(writer -> prefix + writer).toList();
  }

  private static void drill(
      Cluster cluster,
      Shard shard,
      List<DrillWriter.Ledger> ledgers,
      EventFollower follower,
      Terminal terminal)
      throws InterruptedException {
    Address victim = shard.masterNode().address();
    terminal.print("Writing to %s from %d clients.%n".formatted(victim, WRITERS));
    var warming = Deadline.after(LIMIT);
    while (!ledgers.stream().allMatch(ledger -> ledger.acknowledged() >= WARM_WRITES)) {
      if (warming.hasPassed()) {
        throw new Failure(victim + " is not taking writes, so it was left alone");
      }
      Thread.sleep(POLL);
    }

    var timeline = new Timeline(crash(cluster, victim), follower, terminal);
    long deadNanos = System.nanoTime();
    timeline.add(Duration.ZERO, "crash", Style.RED, victim + " is halted");
    timeline.followUntil(
        () -> ledgers.stream().allMatch(ledger -> ledger.hasWrittenSince(deadNanos)));
    timeline.add(timeline.clock.elapsed(), "resumed", Style.GREEN, "every client is writing again");
    timeline.followUntil(Deadline.after(AFTERMATH)::hasPassed);
  }

  /** Returns once the node is dead, with a clock that started as the order left. */
  private static Deadline crash(Cluster cluster, Address victim) {
    try (ServerConnection node = cluster.open(victim, Cluster.TIMEOUT)) {
      Info info = Info.of(node);
      if (!info.text("role").equals("master")) {
        throw new Failure(victim + " is no longer the master, so it was left alone");
      }
      String proof = CrashProof.of(cluster.credentials().secret(), info.text("run_id"));
      var clock = Deadline.after(LIMIT);
      try {
        Resp reply = node.tryCall("HF.CRASH", proof);
        String said = reply instanceof Resp.Err(String message) ? message : reply.toString();
        throw new Failure(
            victim + " refused to crash (" + said + "); is HOLDFAST_CLUSTER_SECRET right?");
      } catch (UncheckedIOException e) {
        if (e.getCause() instanceof SocketTimeoutException) {
          throw e;
        }
        return clock;
      }
    }
  }

  /** Events timed by our own clock as they arrive, since the sentinels' clocks may differ. */
  private record Timeline(Deadline clock, EventFollower follower, Terminal terminal) {
    void followUntil(BooleanSupplier done) throws InterruptedException {
      while (!done.getAsBoolean()) {
        if (clock.hasPassed()) {
          throw new Failure(
              "writes have not resumed after " + Text.duration(LIMIT) + "; see holdfast status");
        }
        follower
            .next(POLL)
            .ifPresent(event -> add(clock.elapsed(), EventLine.bare(event, terminal)));
      }
    }

    void add(Duration at, String label, Style style, String story) {
      add(at, terminal.paint(style, "%-16s".formatted(label)) + " " + story);
    }

    private void add(Duration at, String line) {
      terminal.print(terminal.paint(Style.DIM, "%6d ms".formatted(at.toMillis())) + "  " + line);
    }
  }

  private static void removeKeys(Cluster cluster, Shard shard, List<String> keys, Terminal terminal)
      throws InterruptedException {
    try (ServerConnection master =
        cluster.open(
            Cluster.shard(cluster.status(), shard.name()).shard().masterNode().address(),
            Cluster.TIMEOUT)) {
      keys.forEach(key -> master.call("DEL", key));
    } catch (UncheckedIOException | ServerException | Failure _) {
      terminal.remark(
          "the drill's keys are left to expire, in " + KEY_LIFE.toMinutes() + " minutes");
    }
  }

  private static boolean report(
      List<DrillWriter.Ledger> ledgers, Address victim, Terminal terminal) {
    long lost = ledgers.stream().mapToLong(DrillWriter.Ledger::lost).sum();
    long written = ledgers.stream().mapToLong(DrillWriter.Ledger::acknowledged).sum();
    Duration outage =
        ledgers.stream().map(DrillWriter.Ledger::longestGap).max(Duration::compareTo).orElseThrow();
    terminal.print("");
    terminal.print("Outage       " + terminal.paint(Style.BOLD, Text.duration(outage)));
    terminal.print(
        "Lost writes  %s of %s acknowledged"
            .formatted(
                terminal.paint(lost == 0 ? Style.GREEN : Style.RED, Text.number(lost)),
                Text.number(written)));
    terminal.print("");
    terminal.print(
        "Start " + victim + " again if nothing does so for you; it rejoins as a replica.");
    return lost == 0;
  }
}
