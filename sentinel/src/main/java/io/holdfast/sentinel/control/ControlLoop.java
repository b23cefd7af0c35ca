package io.holdfast.sentinel.control;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import io.holdfast.protocol.link.LinkException;
import io.holdfast.protocol.link.Peers;
import io.holdfast.sentinel.core.ClusterState;
import io.holdfast.sentinel.core.MachineConfig;
import io.holdfast.sentinel.core.Request;
import io.holdfast.sentinel.core.SentinelAction;
import io.holdfast.sentinel.core.SentinelEvent;
import io.holdfast.sentinel.core.SentinelMachine;
import io.holdfast.sentinel.core.SentinelView;
import io.holdfast.sentinel.group.Contact;
import io.holdfast.sentinel.group.Outcome;
import io.holdfast.sentinel.group.Roster;
import io.holdfast.sentinel.raft.Raft;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drives the {@link SentinelMachine} on one thread that waits for nothing: no disk, no DNS and no
 * client. Other threads see its work as a {@link ClusterView}, and may call any method here.
 */
public final class ControlLoop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ControlLoop.class);
  private static final int MAX_FOREIGN_NODES = 4096;
  private static final long WARNING_INTERVAL_NANOS = SECONDS.toNanos(30);

  private final EventLoop loop;
  private final Supplier<Roster> rosters;
  private final Duration downAfter;
  private final Peers<Message> peers;
  private final Map<Long, CompletableFuture<Outcome>> requests = new HashMap<>();
  private final Set<Address> foreignNodes = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<String> crashed = new CompletableFuture<>();
  private BiConsumer<ClusterState, ClusterState> observer = (_, _) -> {};
  private Runnable outdated = () -> {};
  private @Nullable Future<?> ticker;
  private SentinelMachine machine;
  private Roster roster;
  private CatchUp catchUp;
  private @Nullable Raft raft;
  private ClusterState state = ClusterState.EMPTY;
  private List<Address> voters = List.of();
  private boolean leader;
  private boolean faulty;
  private long newestReported;
  private Change.@Nullable Restore restore;
  private long lastRequest;
  private long warnedAt = System.nanoTime() - WARNING_INTERVAL_NANOS;
  private volatile ClusterView view;
  private volatile long publishedAt = System.nanoTime();

  public ControlLoop(
      EventLoop loop,
      LinkDialer dialer,
      LinkAcceptor acceptor,
      Duration downAfter,
      Supplier<Roster> rosters) {
    this.loop = loop;
    this.rosters = rosters;
    roster = rosters.get();
    this.downAfter = downAfter;
    machine = newMachine(roster, downAfter);
    view = new ClusterView(state, machine.view(System.nanoTime()), roster, 0, false, Map.of());
    catchUp = new CatchUp(downAfter);
    peers = new Peers<>(loop, dialer, acceptor, Message.class, new Inbox());
  }

  /**
   * Starts the loop.
   *
   * @param observer gets the old and the new state of each change, once the view shows it
   * @param outdated runs when the view turns {@linkplain ClusterView#whyOutdated outdated}
   */
  public void start(BiConsumer<ClusterState, ClusterState> observer, Runnable outdated) {
    this.outdated = outdated;
    this.observer = observer;
    ticker =
        loop.scheduleWithFixedDelay(
            guarded(this::tick), 0, SentinelMachine.TICK.toNanos(), NANOSECONDS);
  }

  /** At most a tick old, and never behind the replicated state. */
  public ClusterView view() {
    return view;
  }

  long publishedAt() {
    return publishedAt;
  }

  /** Completes if the machine throws, after which nothing it decides can be trusted. */
  public CompletableFuture<String> crashed() {
    return crashed;
  }

  /** The nodes that have reported here with another cluster's id. */
  Set<Address> foreignNodes() {
    return Set.copyOf(foreignNodes);
  }

  /** Raft has news that should not wait for a tick. */
  public void wake() {
    loop.execute(guarded(this::followRaft));
  }

  public CompletableFuture<Outcome> request(Request request) {
    CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    loop.execute(
        guarded(
            () -> {
              if (faulty) {
                outcome.complete(outOfService());
                return;
              }
              requests.put(++lastRequest, outcome);
              handle(new SentinelEvent.Requested(lastRequest, request));
            }));
    return outcome;
  }

  /** Proposes this, ahead of all else, as soon as there is a leader. Null withdraws it. */
  public void restore(Change.@Nullable Restore change) {
    loop.execute(() -> restore = change);
  }

  private void tick() {
    followRaft();
    handle(new SentinelEvent.Tick());
    publishView();
  }

  private void followRaft() {
    roster = rosters.get();
    Raft latest = roster.raft();
    if (latest != null && (raft == null || !latest.group().equals(raft.group()))) {
      state = ClusterState.EMPTY; // A new group has a history of its own.
      newestReported = 0;
      catchUp = new CatchUp(downAfter);
      startOver(Outcome.failed("the group is new; try again"));
    }
    raft = latest;
    if (roster.fault() != null && !faulty) {
      startOver(outOfService());
    }
    faulty = roster.fault() != null;
    // Outside a group the machine still probes, but casts no vote and forwards no proposal.
    List<Address> addresses =
        faulty ? List.of() : roster.voters().stream().map(Contact::address).toList();
    if (!addresses.equals(voters)) {
      voters = addresses;
      handle(new SentinelEvent.Group(addresses));
    }
    // Read first: a leader that is ready has applied all that the state is then read for.
    boolean leads = !faulty && raft != null && raft.leads();
    if (!faulty && raft != null && raft.caughtUp()) {
      catchUp.hasLeadersMap(System.nanoTime());
    }
    ClusterState before = state;
    ClusterState applied = raft == null ? before : raft.state();
    // A restarted Raft server goes through its log again.
    boolean moved = applied.map().version() > before.map().version();
    if (moved) {
      state = applied;
      handle(new SentinelEvent.Applied(state));
    }
    proposeRestore(leads);
    if (leads != leader) {
      leader = leads;
      handle(new SentinelEvent.Leadership(leads));
    }
    if (moved) {
      publishView();
      observer.accept(before, state);
    }
  }

  /** Drops all that the machine was working on, so that none of it is proposed later. */
  private void startOver(Outcome forRequests) {
    machine = newMachine(roster, downAfter);
    voters = List.of();
    leader = false;
    requests.values().forEach(r -> r.complete(forRequests));
    requests.clear();
    if (state.map().version() > 0) {
      handle(new SentinelEvent.Applied(state));
    }
  }

  private Outcome outOfService() {
    return Outcome.failed(
        "not confirmed, since this sentinel is out of service: " + roster.fault());
  }

  /** Each has a cluster id of its own to propose, so that no empty map passes for a lost one. */
  private static SentinelMachine newMachine(Roster roster, Duration downAfter) {
    return new SentinelMachine(
        new MachineConfig(roster.self().address(), downAfter, UUID.randomUUID().toString()),
        System.nanoTime());
  }

  private void proposeRestore(boolean leads) {
    Change.Restore change = restore;
    if (change == null || raft == null) {
      return;
    }
    if (leads) {
      raft.propose(change);
      restore = null;
    } else if (roster.leader() != null && voters.size() > 1) {
      Message forward = new Message.Forward(roster.self().address(), change, null);
      voters.forEach(voter -> peers.send(voter, forward));
    }
  }

  private void publishView() {
    publishedAt = System.nanoTime();
    boolean wasCurrent = view.whyOutdated() == null;
    SentinelView health = machine.view(publishedAt);
    view =
        new ClusterView(
            state,
            health,
            roster.current(),
            newestReported,
            catchUp.isDone(health, publishedAt),
            peers.rejections());
    if (wasCurrent && view.whyOutdated() != null) {
      outdated.run();
    }
  }

  private void handle(SentinelEvent event) {
    for (SentinelAction action : machine.handle(event, System.nanoTime())) {
      switch (action) {
        case SentinelAction.Send(Address to, Message message) -> peers.send(to, message);
        case SentinelAction.Propose(Change change) -> {
          if (raft != null) {
            raft.propose(change);
          }
        }
        case SentinelAction.Answer answer -> answer(answer);
        case SentinelAction.Warn(String text) -> LOG.warn("{}", text);
        case SentinelAction.LogError(String text) -> LOG.error("{}", text);
      }
    }
  }

  /** Later, so that the client's next command finds the outcome in the view. */
  private void answer(SentinelAction.Answer answer) {
    CompletableFuture<Outcome> outcome = requests.remove(answer.id());
    if (outcome != null) {
      loop.execute(
          () -> {
            publishView();
            outcome.complete(new Outcome(answer.error()));
          });
    }
  }

  private Runnable guarded(Runnable step) {
    return () -> {
      try {
        if (!crashed.isDone()) {
          step.run();
        }
      } catch (RuntimeException e) {
        LOG.error("Unexpected failure", e);
        crashed.complete(e.toString());
      }
    };
  }

  @Override
  public void close() {
    if (ticker != null) {
      ticker.cancel(false);
    }
    loop.submit(peers::close).syncUninterruptibly();
  }

  private final class Inbox implements Peers.Listener<Message> {
    @Override
    public void received(Message message) {
      if (message instanceof Message.Report report && !report.clusterId().isEmpty()) {
        if (report.clusterId().equals(state.map().clusterId())) {
          newestReported =
              Math.max(newestReported, Math.max(report.mapVersion(), report.shardVersion()));
        } else if (foreignNodes.size() < MAX_FOREIGN_NODES) {
          foreignNodes.add(report.node().address());
        }
      }
      if (message instanceof Message.ToSentinel ours) {
        raise(new SentinelEvent.Received(ours));
      }
    }

    @Override
    public void disconnected(Address address) {
      raise(new SentinelEvent.Disconnected(address));
    }

    @Override
    public void unreachable(Address address, LinkException why) {
      if (why.kind() == LinkException.Kind.REFUSED) {
        raise(new SentinelEvent.Refused(address));
      } else if (why.kind() == LinkException.Kind.REJECTED
          && System.nanoTime() - warnedAt > WARNING_INTERVAL_NANOS) {
        warnedAt = System.nanoTime();
        LOG.warn("{}", why.getMessage());
      }
    }

    private void raise(SentinelEvent event) {
      guarded(() -> handle(event)).run();
    }
  }
}
