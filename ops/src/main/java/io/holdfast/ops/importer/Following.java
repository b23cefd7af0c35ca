package io.holdfast.ops.importer;

import io.holdfast.client.ServerException;
import io.holdfast.ops.admin.Deadline;
import io.holdfast.ops.load.CommandBuffer;
import io.holdfast.ops.load.Destination;
import io.holdfast.ops.load.Loader;
import io.holdfast.ops.load.Marks;
import io.holdfast.ops.load.Progress;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.cluster.SlotRange;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Future;

/**
 * Keeps the destination an exact copy of a source, with a {@link Follower} for each master. It goes
 * on from the marks that an earlier run left. Where that cannot be done it empties the destination
 * and copies every master again, as a replica would.
 */
final class Following {
  private static final String MARK_PREFIX = "follow:";
  private static final Duration TICK = Duration.ofMillis(100);
  private static final Duration DISCOVERY_INTERVAL = Duration.ofMillis(500);
  private static final Duration PAUSE_BEFORE_NEW_COPY = Duration.ofSeconds(1);
  private static final Duration DRAIN_LIMIT = Duration.ofMinutes(1);

  /** Asks whether the destination's keys may be deleted, and throws if not. */
  interface Permission {
    void require() throws InterruptedException;
  }

  private final Source source;
  private final Destination destination;
  private final Terminal terminal;
  private final Future<Boolean> interruption;
  private final LagReport report;
  private final List<Follower> followers = new ArrayList<>();

  Following(
      Source source, Destination destination, Terminal terminal, Future<Boolean> interruption) {
    this.source = source;
    this.destination = destination;
    this.terminal = terminal;
    this.interruption = interruption;
    this.report = new LagReport(terminal);
  }

  /**
   * Follows until it is interrupted.
   *
   * @return whether the destination then had all of the source's changes
   * @throws ReplicationLink.Forbidden before anything has changed
   */
  boolean run(Permission permission) throws InterruptedException {
    Permission toEmpty = permission;
    boolean mayResume = true;
    while (true) {
      try {
        List<Source.Master> masters = source.masters();
        if (!mayResume || !resume(masters)) {
          toEmpty.require();
          toEmpty = this::checkNewCopyIsSafe;
          copy(masters);
        }
        toEmpty = this::checkNewCopyIsSafe;
        return watch(masters);
      } catch (Follower.Broken e) {
        terminal.progress("");
        terminal.print("Starting over: " + Text.printable(String.valueOf(e.getMessage())) + ".");
        mayResume = false;
      } catch (UncheckedIOException e) {
        report.trouble(String.valueOf(e.getMessage()));
      } finally {
        followers.forEach(Follower::close);
        followers.clear();
      }
      if (await(interruption, PAUSE_BEFORE_NEW_COPY)) {
        throw new Failure("the copy is incomplete: it was interrupted");
      }
    }
  }

  /** Emptying the destination unasked must not destroy the only data that there is. */
  private void checkNewCopyIsSafe() {
    if (report.isSafeToSwitch()) {
      throw new Failure(
          "a new copy is needed, but clients may have switched already; if none has, run this again");
    }
    if (source.keys() == 0) {
      throw new Failure(
          "the source is empty now, so its copy was kept; to empty that too, run this again");
    }
  }

  private boolean resume(List<Source.Master> masters) throws InterruptedException {
    Map<String, Progress> marks = Marks.resumable(destination);
    Optional<String> run =
        marks.keySet().stream()
            .filter(name -> name.startsWith(MARK_PREFIX))
            .map(name -> name.substring(0, name.indexOf('/')))
            .findAny();
    List<String> names = masters.stream().map(m -> markName(run.orElse(""), m)).toList();
    if (!names.stream().map(marks::get).allMatch(p -> p != null && !p.least().isInSnapshot())) {
      return false;
    }
    for (int i = 0; i < masters.size(); i++) {
      Progress progress = Objects.requireNonNull(marks.get(names.get(i)));
      Loader loader = Loader.resume(destination, names.get(i), progress);
      followers.add(new Follower(source, masters.get(i), loader, new Tally(terminal, 0), progress));
    }
    start(masters);
    terminal.print("Going on from where the last import of " + source.address() + " stopped.");
    return true;
  }

  private void copy(List<Source.Master> masters) throws InterruptedException {
    String run = MARK_PREFIX + UUID.randomUUID();
    long keys = source.keys();
    var tally = new Tally(terminal, keys);
    for (Source.Master master : masters) {
      Loader loader =
          Loader.named(destination, markName(run, master), SlotRange.toBits(master.slots()));
      followers.add(new Follower(source, master, loader, tally, null));
    }
    terminal.print(
        "Asking " + source.address() + " for a snapshot of " + Text.count(keys, "key") + ".");
    start(masters);
    empty();
    followers.forEach(Follower::load);
    while (followers.stream().anyMatch(Follower::isLoading)) {
      pause();
    }
    tally.report("Copied", "Skipped");
  }

  /** Returns once every master has agreed. */
  private void start(List<Source.Master> masters) throws InterruptedException {
    followers.forEach(Follower::start);
    while (!followers.stream().allMatch(Follower::isAccepted)) {
      pause();
      if (followers.stream().anyMatch(follower -> follower.trouble() != null)) {
        report.show(followers);
        redirect(masters);
      }
    }
  }

  /** Waits, and returns whether the operator has asked to end. */
  static boolean await(Future<Boolean> interruption, Duration time) throws InterruptedException {
    if (!interruption.isDone()) {
      Thread.sleep(time);
    }
    return interruption.isDone();
  }

  private void pause() throws InterruptedException {
    if (await(interruption, TICK)) {
      throw new Failure("the copy is incomplete: it was interrupted");
    }
  }

  private void empty() throws InterruptedException {
    Marks.remove(destination, name -> name.startsWith(MARK_PREFIX));
    try (Loader loader = Loader.into(destination)) {
      new CommandBuffer().begin("FLUSHALL").addTo(loader, 0, Loader.EVERY_SHARD);
      new CommandBuffer().begin("FUNCTION").word("FLUSH").addTo(loader, 0, Loader.EVERY_SHARD);
      loader.finish();
    }
  }

  private boolean watch(List<Source.Master> masters) throws InterruptedException {
    Deadline discovery = Deadline.after(DISCOVERY_INTERVAL);
    while (!await(interruption, TICK)) {
      report.show(followers);
      if (discovery.hasPassed()) {
        redirect(masters);
        discovery = Deadline.after(DISCOVERY_INTERVAL);
      }
    }
    return drain();
  }

  private void redirect(List<Source.Master> masters) {
    List<Source.Master> now;
    try {
      now = source.masters();
    } catch (UncheckedIOException | ServerException e) {
      return; // The followers report it if their own masters are gone too.
    }
    if (!slots(now).equals(slots(masters))) {
      throw new Follower.Broken("the source has moved slots");
    }
    for (int i = 0; i < now.size(); i++) {
      followers.get(i).redirect(now.get(i).address());
    }
  }

  private boolean drain() throws InterruptedException {
    long interruptedAt = System.nanoTime();
    Deadline deadline = Deadline.after(DRAIN_LIMIT);
    terminal.progress("");
    terminal.print("Applying the last changes.");
    while (!followers.stream().allMatch(f -> f.hasAllUpTo(interruptedAt) && f.tryEnd())) {
      if (deadline.hasPassed() || followers.stream().anyMatch(f -> f.trouble() != null)) {
        terminal.remark("the source cannot be reached or is far ahead, so changes may be missing");
        return false;
      }
      Thread.sleep(TICK);
    }
    if (LagReport.isQuiet(followers, interruptedAt)) {
      followers.forEach(Follower::close);
      Marks.remove(destination, name -> name.startsWith(MARK_PREFIX));
      terminal.print("Holdfast has every change of the source. The import has ended.");
    } else {
      terminal.print(
          "Holdfast has the source's changes up to the interrupt. If the source has taken more,"
              + " run this again within 10 minutes to go on from here.");
    }
    return true;
  }

  private static List<List<SlotRange>> slots(List<Source.Master> masters) {
    return masters.stream().map(Source.Master::slots).toList();
  }

  /** A mark is of use only while its master has the same slots. */
  private static String markName(String run, Source.Master master) {
    return run + "/" + master.slots();
  }
}
