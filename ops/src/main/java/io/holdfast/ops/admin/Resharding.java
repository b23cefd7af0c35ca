package io.holdfast.ops.admin;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Table;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.sentinel.control.Status;
import io.holdfast.sentinel.core.ShardView;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Shows a plan and has the sentinels carry it out. They own each move, so stopping this leaves
 * nothing half done, and running it again plans what is left.
 */
public final class Resharding {
  private static final Duration POLL = Duration.ofMillis(50);

  /** How long to wait for shards or sentinels that are not ready, while nothing moves. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final int ATTEMPTS = 3;
  private static final int BAR_WIDTH = 30;

  private final Cluster cluster;
  private final Terminal terminal;

  private final List<SlotPlanner.Step> pending = new ArrayList<>();
  private final Set<SlotPlanner.Step> ordered = new HashSet<>();
  private final Map<SlotPlanner.Step, Integer> failures = new HashMap<>();
  private String holdUp = "";

  public Resharding(Cluster cluster, Terminal terminal) {
    this.cluster = cluster;
    this.terminal = terminal;
  }

  /** Spreads the slots with no word but the progress bar. */
  public void rebalanceQuietly() throws InterruptedException {
    carryOut(SlotPlanner.rebalance(settledStatus().map().shards().values()));
  }

  /** The cluster once no move is under way, since a plan starts from who owns what. */
  Status settledStatus() throws InterruptedException {
    Status status = cluster.statusAfterElection();
    for (boolean told = false; isMoving(status); told = true) {
      if (status.waiting() != null) {
        throw new Failure("a move is under way, and cannot end: " + status.waiting());
      }
      if (!told) {
        terminal.print("Waiting for a move that is under way...");
      }
      Thread.sleep(POLL);
      status = cluster.statusAfterElection();
    }
    return status;
  }

  void run(List<SlotPlanner.Step> plan, ClusterMap map, boolean dryRun)
      throws InterruptedException {
    var table = new Table("FROM", "TO", "SLOTS", "RANGES");
    for (SlotPlanner.Step step : plan) {
      table.row(
          Text.printable(step.source()),
          Text.printable(step.target()),
          Text.number(SlotRange.count(step.slots())),
          SlotPlanner.describe(step.slots()));
    }
    table.print(terminal);
    boolean fromOneShard =
        map.shards().values().stream().filter(shard -> !shard.slots().isEmpty()).count() == 1;
    boolean toOneShard = plan.size() == 1 && SlotPlanner.slots(plan) == Slots.COUNT;
    if (fromOneShard && !toOneShard) {
      terminal.print(
          terminal.paint(Terminal.Style.YELLOW, "Warning:")
              + " with several shards, the keys of one transaction, script or set operation must"
              + " share a slot, or it fails with CROSSSLOT. A {tag} in their names sees to that.");
    }
    if (dryRun) {
      terminal.print("This was a dry run: nothing has moved.");
      return;
    }
    Deadline clock = Deadline.after(PATIENCE);
    carryOut(plan);
    terminal.print(
        "Moved "
            + Text.count(SlotPlanner.slots(plan), "slot")
            + " in "
            + Text.duration(clock.elapsed())
            + ".");
  }

  /** Moves that share no shard run at the same time. */
  private void carryOut(List<SlotPlanner.Step> plan) throws InterruptedException {
    pending.addAll(plan);
    long firstEvent = cluster.status().lastEvent();
    Deadline stuck = Deadline.after(PATIENCE);
    try {
      while (!pending.isEmpty()) {
        Status status = cluster.status();
        review(status, firstEvent);
        terminal.progress(bar(1 - slotsLeft(status) / SlotPlanner.slots(plan)));
        if (status.waiting() != null) {
          holdUp = status.waiting();
        } else if (startWhatCan(status) || isMoving(status)) {
          stuck = Deadline.after(PATIENCE);
        }
        if (stuck.hasPassed()) {
          throw new Failure(
              Text.count(SlotPlanner.slots(pending), "slot") + " did not move: " + holdUp);
        }
        Thread.sleep(pending.isEmpty() ? Duration.ZERO : POLL);
      }
    } finally {
      terminal.progress("");
    }
  }

  private void review(Status status, long firstEvent) throws InterruptedException {
    for (SlotPlanner.Step step : List.copyOf(pending)) {
      Shard target = Cluster.shard(status, step.target()).shard();
      if (SlotRange.minus(step.slots(), target.slots()).isEmpty()) {
        pending.remove(step);
      } else if (ordered.contains(step) && target.move() == null) {
        // With no event, this status is from a sentinel that has yet to hear of the move.
        List<String> reasons = reasonsForFailure(step, firstEvent);
        if (reasons.size() > failures.getOrDefault(step, 0)) {
          rolledBack(step, reasons);
        }
      }
    }
  }

  private void rolledBack(SlotPlanner.Step step, List<String> reasons) {
    ordered.remove(step);
    failures.put(step, reasons.size());
    String news =
        "the move from %s to %s was rolled back: %s"
            .formatted(step.source(), step.target(), reasons.getLast());
    if (reasons.size() >= ATTEMPTS || reasons.getLast().contains(Move.NO_ROOM)) {
      throw new Failure(news);
    }
    terminal.progress("");
    terminal.remark(news + "; trying again");
  }

  private List<String> reasonsForFailure(SlotPlanner.Step step, long firstEvent)
      throws InterruptedException {
    try (ServerConnection sentinel = cluster.openSentinel()) {
      return sentinel.call("HOLDFAST", "EVENTS", firstEvent).asList().stream()
          .map(json -> Json.read(json.asBytes(), ClusterEvent.class))
          .filter(event -> event.name().equals("-move"))
          .map(ClusterEvent::fields)
          .filter(
              fields ->
                  step.source().equals(fields.get("shard"))
                      && step.target().equals(fields.get("target")))
          .map(fields -> fields.getOrDefault("reason", ""))
          .toList();
    } catch (UncheckedIOException _) {
      return List.of(); // The next round asks another sentinel.
    }
  }

  /** Returns whether it started any. */
  private boolean startWhatCan(Status status) throws InterruptedException {
    Set<String> taken = new HashSet<>();
    for (SlotPlanner.Step step : pending) {
      if (!ordered.contains(step)
          && isFree(step.source(), status, taken)
          && isFree(step.target(), status, taken)
          && order(step)) {
        ordered.add(step);
        taken.addAll(List.of(step.source(), step.target()));
      }
    }
    return !taken.isEmpty();
  }

  private boolean isFree(String name, Status status, Set<String> taken) {
    ShardView view = Cluster.shard(status, name);
    if (view.waiting() != null) {
      holdUp = "shard " + name + " is not serving: " + view.waiting();
    }
    return view.waiting() == null && view.shard().move() == null && !taken.contains(name);
  }

  private boolean order(SlotPlanner.Step step) throws InterruptedException {
    List<Object> words = new ArrayList<>(List.of("HOLDFAST", "MOVE", step.source(), step.target()));
    step.slots().forEach(range -> words.addAll(List.of(range.first(), range.last())));
    try {
      cluster.orderWithSecret(words);
      return true;
    } catch (ServerException e) {
      if (!e.code().equals("ERR")) {
        throw e;
      }
      holdUp = String.valueOf(e.getMessage());
    } catch (Failure | UncheckedIOException e) {
      holdUp = String.valueOf(e.getMessage()); // The order is safe to repeat.
    }
    return false;
  }

  private double slotsLeft(Status status) {
    double left = 0;
    for (SlotPlanner.Step step : pending) {
      int percent =
          ordered.contains(step) ? Cluster.shard(status, step.source()).percentMoved() : 0;
      left += SlotRange.count(step.slots()) * (1 - percent / 100.0);
    }
    return left;
  }

  private static String bar(double done) {
    int filled = (int) (done * BAR_WIDTH);
    return "[%s%s] %3d%%"
        .formatted("#".repeat(filled), "-".repeat(BAR_WIDTH - filled), (int) (done * 100));
  }

  private static boolean isMoving(Status status) {
    return status.shards().stream().anyMatch(view -> view.shard().move() != null);
  }
}
