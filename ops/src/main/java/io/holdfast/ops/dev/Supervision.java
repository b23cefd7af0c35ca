package io.holdfast.ops.dev;

import io.holdfast.ops.admin.Cluster;
import io.holdfast.ops.admin.Deadline;
import io.holdfast.ops.admin.EventFollower;
import io.holdfast.ops.admin.EventLine;
import io.holdfast.ops.admin.Resharding;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Terminal.Style;
import io.holdfast.ops.terminal.Text;
import io.holdfast.sentinel.control.Status;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Predicate;

/** Brings the cluster of {@code dev} up, then prints its events and restarts what dies. */
record Supervision(Cluster cluster, Children children, Terminal terminal, Future<?> stop) {
  private static final Duration START_LIMIT = Duration.ofMinutes(2);
  private static final Duration RESTART_DELAY = Duration.ofSeconds(5);
  private static final Duration POLL = Duration.ofMillis(100);

  /** Returns the ready cluster, or empty if asked to stop first. */
  Optional<Status> start(Plan plan) throws IOException, InterruptedException {
    List<ChildSpec> nodes = plan.nodes();
    terminal.print("Starting 3 sentinels and " + Text.count(nodes.size(), "node") + "...");
    children.start(plan.sentinels());
    // The first node to register becomes master and takes every slot, so it gets a head start.
    children.start(nodes.subList(0, 1));
    if (await(status -> status.map().shard(Plan.FIRST_SHARD).isPresent()).isEmpty()) {
      return Optional.empty();
    }
    children.start(nodes.subList(1, nodes.size()));
    Predicate<Status> online = status -> nodes.stream().allMatch(node -> isOnline(node, status));
    Optional<Status> ready = await(online);
    if (ready.isEmpty() || plan.shards() == 1) {
      return ready;
    }
    new Resharding(cluster, terminal).rebalanceQuietly();
    return await(online);
  }

  private static boolean isOnline(ChildSpec spec, Status status) {
    return status.shards().stream()
        .filter(shard -> shard.waiting() == null)
        .flatMap(shard -> shard.nodes().stream())
        .anyMatch(node -> node.online() && node.info().address().equals(spec.address()));
  }

  private Optional<Status> await(Predicate<Status> goal) throws IOException, InterruptedException {
    var deadline = Deadline.after(START_LIMIT);
    while (!stop.isDone()) {
      for (Child child : children.all()) {
        Optional<String> death = child.noticeDeath(Instant.now());
        if (death.isPresent()) {
          throw new Failure(child.name() + " " + death.get());
        }
      }
      Optional<Status> status = status().filter(goal);
      if (status.isPresent()) {
        return status;
      }
      if (deadline.hasPassed()) {
        throw new Failure(
            "the cluster is not ready after "
                + Text.duration(START_LIMIT)
                + "; --dir keeps its logs");
      }
      Thread.sleep(POLL);
    }
    return Optional.empty();
  }

  private Optional<Status> status() throws InterruptedException {
    try {
      return Optional.of(cluster.status());
    } catch (Failure _) {
      return Optional.empty(); // No sentinel listens yet.
    }
  }

  void supervise(long since) throws IOException, InterruptedException {
    try (var follower = new EventFollower(cluster, since, terminal)) {
      while (!stop.isDone() && !terminal.isClosed()) {
        var event = follower.next(POLL);
        for (Child child : children.all()) {
          tend(child, Instant.now());
        }
        event.ifPresent(news -> terminal.print(EventLine.dated(news, terminal)));
      }
    }
  }

  private void tend(Child child, Instant now) throws IOException {
    Optional<String> death = child.noticeDeath(now);
    if (death.isPresent()) {
      say(now, child, death.get() + "; restarting it in " + RESTART_DELAY.toSeconds() + " s");
    } else if (child.reviveIfDeadSince(now.minus(RESTART_DELAY))) {
      say(now, child, "is running again");
    }
  }

  private void say(Instant now, Child child, String news) {
    terminal.print(
        terminal.paint(Style.DIM, EventLine.time(now) + "   dev")
            + "  "
            + terminal.paint(Style.BOLD, "%-16s".formatted(child.name()))
            + " %s (pid %d) %s".formatted(child.address(), child.pid(), news));
  }
}
