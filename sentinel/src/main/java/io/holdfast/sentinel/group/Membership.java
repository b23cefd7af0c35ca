package io.holdfast.sentinel.group;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import io.holdfast.sentinel.raft.Raft;
import io.holdfast.sentinel.raft.Voters;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets this sentinel into its group and keeps it in touch.
 *
 * <p>Everything follows from sentinels introducing themselves to each other: often while one has no
 * leader, seldom otherwise. That is how blank ones agree to found a group, how a leader hears of a
 * newcomer, how a new address spreads, and how a sentinel learns that it was forgotten. It runs on
 * a loop of its own, because it waits for the disk.
 */
public final class Membership implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
  private static final int TICK_MILLIS = 100;
  private static final int LEADERLESS_TICKS_PER_ROUND = 5;
  private static final int SETTLED_TICKS_PER_ROUND = 50;

  /** Elections and start-up are quicker than this, and so go unmentioned. */
  private static final int TICKS_BEFORE_WARNING = 50;

  /** A sentinel that is turned away keeps asking, and the log says so this often. */
  private static final int TICKS_BETWEEN_REFUSALS = 100;

  /** Time for a last reply to leave. */
  private static final int TICKS_BEFORE_QUITTING = 10;

  private final EventLoop loop;
  private final LocalPeer local;
  private final List<Address> listed;
  private final AddressBook book = new AddressBook();
  private final Introductions introductions;
  private final Removals removals;
  private final CompletableFuture<IOException> expelled = new CompletableFuture<>();
  private final Map<String, String> faultsOfOthers = new HashMap<>();
  private RaftSupervisor supervisor;
  private @Nullable Future<?> ticker;
  private @Nullable String dismissal;
  private long ticks;
  private long ticksWaiting;
  private long ticksDismissed;
  private long quietUntil;
  private volatile Roster roster;

  public Membership(EventLoop loop, LinkDialer dialer, LocalPeer local, List<Address> listed) {
    this.loop = loop;
    this.local = local;
    this.listed = listed;
    supervisor = new RaftSupervisor(local);
    introductions = new Introductions(loop, dialer, this::introduction, this::meet);
    removals = new Removals(loop, dialer, this::roster);
    roster = new Roster(local.contact(), local.raft(), List.of(), null, "it is starting", Map.of());
    local.identity().contacts().forEach(contact -> book.learn(contact, System.nanoTime()));
  }

  public void start(LinkAcceptor acceptor) {
    ticker = loop.scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, MILLISECONDS);
    introductions.acceptFrom(acceptor);
    removals.acceptFrom(acceptor);
  }

  /** At most a tick old, but never blind to an election that has ended. For any thread. */
  public Roster roster() {
    return roster.current();
  }

  /** Completes, with a line for the operator, when this sentinel cannot go on. */
  public CompletableFuture<IOException> expelled() {
    return expelled;
  }

  /** Has the leader, whichever it is, take a voter out of the group. */
  public CompletableFuture<Outcome> forget(Contact voter) {
    return removals.request(voter);
  }

  /** Gives the group up for lost and founds a group of one, unless a majority still answers. */
  public CompletableFuture<Outcome> refound() {
    return CompletableFuture.supplyAsync(
        () -> {
          if (Founding.majorityAnswers(introductions.answers().values())) {
            return Outcome.failed("a majority of the sentinels is running: there is no need");
          }
          try {
            local.refound(lostGroup());
            supervisor = new RaftSupervisor(local);
            update();
            return Outcome.DONE;
          } catch (IOException e) {
            expelled.complete(e);
            return Outcome.failed(String.valueOf(e.getMessage()));
          }
        },
        loop);
  }

  /** This sentinel's group or, if it is blank, the one that it has been waiting to join. */
  private @Nullable UUID lostGroup() {
    return Optional.ofNullable(local.identity().charter())
        .or(
            () ->
                introductions.answers().values().stream()
                    .map(Introduction::charter)
                    .filter(Objects::nonNull)
                    .findFirst())
        .map(Charter::id)
        .orElse(null);
  }

  private void tick() {
    try {
      if (ticks++ % ticksPerRound() == 0) {
        Set<Address> everyone = new LinkedHashSet<>(listed);
        book.all().forEach(contact -> everyone.add(contact.address()));
        introductions.call(everyone);
      }
      if (dismissal == null) {
        supervisor.tick();
      }
      update();
      quitIfDismissed();
    } catch (IOException e) {
      expelled.complete(e);
    } catch (RuntimeException e) {
      LOG.error("Unexpected failure", e);
      expelled.complete(new IOException(e));
    }
  }

  private int ticksPerRound() {
    if (roster.waiting() == null) {
      return SETTLED_TICKS_PER_ROUND;
    }
    return ticksWaiting < TICKS_BEFORE_WARNING ? 1 : LEADERLESS_TICKS_PER_ROUND;
  }

  private void update() throws IOException {
    book.learn(local.contact(), System.nanoTime());
    String waiting = local.raft() == null ? found() : null;
    Raft raft = local.raft();
    Voters voters = local.voters();
    String leader = raft == null ? null : raft.leader().orElse(null);
    if (raft != null) {
      try {
        remember(voters);
      } catch (IOException e) {
        raft.fail(e);
      }
      if (raft.fault() != null) {
        waiting = Objects.requireNonNullElse(supervisor.fault(), raft.fault());
      } else if (!voters.ids().contains(local.identity().id())) {
        waiting = "it has asked the group's leader to admit it";
      } else if (leader == null) {
        waiting =
            "it has no leader, which takes "
                + voters.majority()
                + " of "
                + voters.ids().size()
                + " sentinels";
      } else {
        waiting = supervisor.fault();
      }
    }
    if (waiting != null && !introductions.failures().isEmpty()) {
      waiting += " (" + String.join("; ", introductions.failures()) + ")";
    }
    publish(
        new Roster(local.contact(), raft, book.of(voters.ids()), leader, waiting, faults(voters)));
  }

  private Map<String, String> faults(Voters voters) {
    faultsOfOthers.keySet().retainAll(voters.ids());
    Map<String, String> faults = new HashMap<>(faultsOfOthers);
    faults.compute(local.id(), (_, _) -> supervisor.fault());
    return Map.copyOf(faults);
  }

  /** Returns why this blank sentinel is still waiting, if it is. */
  private @Nullable String found() throws IOException {
    return switch (Founding.next(local.contact(), listed, introductions.answers())) {
      case Founding.Wait(String why) -> why;
      case Founding.Quit(String why) -> throw new IOException(why);
      case Founding.Enter(Charter charter) -> {
        local.enter(charter);
        yield null;
      }
    };
  }

  private void remember(Voters voters) throws IOException {
    noticeRemoval(voters);
    book.prune(voters, System.nanoTime());
    local.route(book);
    Identity identity = local.identity();
    if (voters.ids().contains(identity.id())) {
      boolean admitted = identity.votingSince() == null && voters.index() >= 0;
      local.store(
          (admitted ? identity.votingSince(voters.index()) : identity)
              .knowing(book.of(voters.ids())));
    }
  }

  private void publish(Roster next) {
    if (next.leader() != null && !next.leader().equals(roster.leader())) {
      book.find(next.leader())
          .ifPresent(leader -> LOG.info("The sentinels' leader is {}", leader.address()));
    }
    ticksWaiting = next.waiting() == null ? 0 : ticksWaiting + 1;
    if (ticksWaiting == TICKS_BEFORE_WARNING
        || (ticksWaiting > TICKS_BEFORE_WARNING
            && !Objects.equals(next.waiting(), roster.waiting()))) {
      LOG.warn("This sentinel is waiting: {}", next.waiting());
    }
    roster = next;
  }

  private Introduction introduction() {
    Identity identity = local.identity();
    Raft raft = local.raft();
    Voters voters = local.voters();
    return new Introduction(
        local.contact(),
        identity.charter(),
        raft == null ? Founding.cofounders(listed, introductions.answers()) : List.of(),
        raft != null && identity.votingSince() == null,
        raft != null && raft.leads(),
        voters,
        book.of(voters.ids()),
        supervisor.fault(),
        FormatLevel.HIGHEST);
  }

  private void meet(Introduction other) {
    Charter ours = local.identity().charter();
    Charter theirs = other.charter();
    if (ours != null && theirs != null && !ours.equals(theirs)) {
      if (ours.id().equals(theirs.supersedes())) {
        dismissal = "this sentinel's group was replaced by holdfast recover";
      }
      return;
    }
    long now = System.nanoTime();
    faultsOfOthers.compute(other.id(), (_, _) -> other.fault());
    book.learn(other.self(), now);
    other.contacts().forEach(contact -> book.learn(contact, now));
    local.route(book);
    Raft raft = local.raft();
    if (raft != null && theirs != null) {
      noticeRemoval(other.voters());
      if (other.joining() && raft.leads() && !raft.voters().ids().contains(other.id())) {
        admit(raft, other);
      }
    }
  }

  private void admit(Raft raft, Introduction newcomer) {
    int level = raft.state().map().level();
    if (newcomer.level() >= level) {
      Reconfiguration.admit(raft, roster, newcomer.self());
    } else if (ticks >= quietUntil) {
      quietUntil = ticks + TICKS_BETWEEN_REFUSALS;
      LOG.warn(
          "Not admitting the sentinel at {}: {}",
          newcomer.self().address(),
          FormatLevel.tooOld(newcomer.level(), level));
    }
  }

  /** A settled configuration is logged only once the change that led to it cannot be undone. */
  private void noticeRemoval(Voters voters) {
    Identity identity = local.identity();
    Long since = identity.votingSince();
    if (since != null && voters.index() > since && !voters.ids().contains(identity.id())) {
      dismissal = "this sentinel was removed from its group";
    }
  }

  private void quitIfDismissed() {
    if (dismissal != null && ++ticksDismissed == TICKS_BEFORE_QUITTING) {
      expelled.complete(new Dismissed(dismissal));
    }
  }

  /** Closes the local peer too. */
  @Override
  public void close() {
    if (ticker != null) {
      ticker.cancel(false);
    }
    Callable<Boolean> leave =
        () -> {
          local.close();
          return true;
        };
    loop.submit(leave).syncUninterruptibly();
  }
}
