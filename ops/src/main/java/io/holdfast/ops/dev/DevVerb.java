package io.holdfast.ops.dev;

import io.holdfast.ops.admin.Cluster;
import io.holdfast.ops.admin.Deadline;
import io.holdfast.ops.admin.EventFeed;
import io.holdfast.ops.admin.EventLine;
import io.holdfast.ops.admin.Resharding;
import io.holdfast.ops.config.Secrets;
import io.holdfast.ops.config.Size;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Signals;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Terminal.Style;
import io.holdfast.ops.terminal.Text;
import io.holdfast.ops.terminal.Verb;
import io.holdfast.sentinel.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "dev",
    description = "Run a whole cluster on this machine, to try it or to test with.")
@SuppressWarnings("NullAway.Init") // Picocli sets the defaults.
public final class DevVerb implements Verb {
  private static final Duration START_LIMIT = Duration.ofMinutes(2);
  private static final Duration RESTART_DELAY = Duration.ofSeconds(5);
  private static final Duration POLL = Duration.ofMillis(100);

  @Option(
      names = "--shards",
      paramLabel = "N",
      defaultValue = "1",
      description = "Number of shards.")
  int shards;

  @Option(
      names = "--replicas",
      paramLabel = "N",
      defaultValue = "2",
      description = "Replicas of each master.")
  int replicas;

  @Option(
      names = "--port-offset",
      paramLabel = "N",
      defaultValue = "0",
      description = "Added to every port, to run beside a Redis or another cluster.")
  int portOffset;

  @Option(names = "--memcached", description = "Give each node a memcached port, from 11211 up.")
  boolean memcached;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Keep data and logs here between runs. Otherwise they go when dev ends.")
  @Nullable Path dir;

  @Option(
      names = "--maxmemory",
      paramLabel = "SIZE",
      defaultValue = "1gb",
      description = "Memory for each node's data.")
  Size maxmemory;

  @Mixin Secrets secrets;

  @Override
  public boolean run(Terminal terminal, Map<String, String> environment)
      throws IOException, InterruptedException {
    var plan = new Plan(shards, replicas, portOffset, maxmemory, memcached);
    var cluster = new Cluster(plan.group().list(), secrets.credentials(environment));
    plan.checkPorts();
    Future<?> stop = Signals.stopRequest();
    try (var brood = new Brood(dir, environment, cluster.credentials(), terminal)) {
      var session = new Session(cluster, brood, terminal, stop);
      Optional<Status> ready = session.start(plan);
      if (ready.isPresent()) {
        new Welcome(terminal, plan, brood).print(ready.get());
        session.supervise(ready.get().lastEvent());
      }
      terminal.print("");
      terminal.print(dir == null ? "Stopping." : "Stopping, and saving the data in " + dir + ".");
    }
    return true;
  }

  private record Session(Cluster cluster, Brood brood, Terminal terminal, Future<?> stop) {
    /** Returns the ready cluster, or empty if asked to stop first. */
    Optional<Status> start(Plan plan) throws IOException, InterruptedException {
      List<Member> nodes = plan.nodes();
      terminal.print("Starting 3 sentinels and " + Text.count(nodes.size(), "node") + "...");
      brood.start(plan.sentinels());
      // The first node to register becomes master and takes every slot, so it gets a head start.
      brood.start(nodes.subList(0, 1));
      if (await(status -> status.map().shard(Plan.FIRST_SHARD).isPresent()).isEmpty()) {
        return Optional.empty();
      }
      brood.start(nodes.subList(1, nodes.size()));
      Predicate<Status> online = status -> nodes.stream().allMatch(node -> isOnline(node, status));
      Optional<Status> ready = await(online);
      if (ready.isEmpty() || plan.shards() == 1) {
        return ready;
      }
      new Resharding(cluster, terminal).rebalanceQuietly();
      return await(online);
    }

    private static boolean isOnline(Member member, Status status) {
      return status.shards().stream()
          .filter(shard -> shard.waiting() == null)
          .flatMap(shard -> shard.nodes().stream())
          .anyMatch(node -> node.online() && node.info().address().equals(member.address()));
    }

    private Optional<Status> await(Predicate<Status> goal)
        throws IOException, InterruptedException {
      var deadline = Deadline.after(START_LIMIT);
      while (!stop.isDone()) {
        for (Child child : brood.children()) {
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
      try (var feed = new EventFeed(cluster, since, terminal)) {
        while (!stop.isDone() && !terminal.isClosed()) {
          var event = feed.next(POLL);
          for (Child child : brood.children()) {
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
}
