package io.holdfast.node.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.holdfast.protocol.cluster.CopyStatus;
import io.holdfast.protocol.cluster.DiskFault;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.cluster.History;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Position;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.protocol.cluster.SyncAnswer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the node's store holds, in terms of the shard's history, and what the node has promised.
 *
 * <p>A copy that comes from files is trusted in one of three ways. If they hold all that an in-sync
 * member acknowledged, the node <em>inherits</em> its place. If they may lack the end of that, the
 * member is <em>in doubt</em>: the node is not in sync, but stands in an election that has no
 * better copy. Otherwise the copy only spares the node a full sync.
 */
final class LocalCopy {

  private enum Quality {
    /** Empty, or part-way through a full sync. */
    NONE,
    /** From a snapshot that may fall between two offsets, or be of another history; or spoilt. */
    STALE,
    EXACT
  }

  private final MachineConfig config;
  private final Turn turn;
  private Quality quality = Quality.NONE;
  private History history = History.EMPTY;
  private long offset;
  private long uncutOffset;
  private long currentAt;
  private long promisedUntil;
  private List<Member> inherits = List.of();
  private List<Member> inDoubt = List.of();
  private @Nullable Integer loadingPercent;
  private boolean restarted;
  private boolean foreign;
  private boolean disowned;
  private @Nullable SlotLayout loadedLayout;
  private @Nullable String defect;

  LocalCopy(MachineConfig config, Turn turn) {
    this.config = config;
    this.turn = turn;
    // An earlier run may have left leases with near caches, whatever became of its data.
    promisedUntil = turn.now() + (config.clusterId().isEmpty() ? 0 : Leases.CLIENT);
    currentAt = turn.now();
    if (config.files() != null) {
      startFrom(config.files());
    }
  }

  private void startFrom(StoredCopy files) {
    SnapshotLabel label = files.label();
    quality = Quality.STALE;
    offset = label.offset();
    currentAt -= MILLISECONDS.toNanos(Math.max(0, files.ageMillis()));
    loadingPercent = 0;
    restarted = true;
    foreign =
        !label.clusterId().equals(config.clusterId()) || !label.shard().equals(config.shard());
    if (foreign) {
      return;
    }
    history = label.history();
    inherits = own(files.certain());
    inDoubt = own(files.inDoubt());
    if (!inherits.isEmpty() || !inDoubt.isEmpty()) {
      quality = Quality.EXACT;
      promise(turn.now() + Leases.LONGEST); // A membership comes with the leases it granted.
    }
  }

  private List<Member> own(List<Member> members) {
    return members.stream().filter(member -> member.id().equals(config.self().id())).toList();
  }

  void handle(DiskEvent event) {
    switch (event) {
      case DiskEvent.Loading(int percent) when loading() -> loadingPercent = percent;
      case DiskEvent.Loaded loaded -> {
        loadingPercent = null;
        loadedLayout = loaded.layout();
        if (!isExact()) {
          turn.act(new DiskAction.KeepOldFiles());
        }
      }
      case DiskEvent.CutBackDeclined _ -> {
        loadingPercent = null;
        offset = uncutOffset;
      }
      case DiskEvent.Damaged(String where, boolean salvaged) -> {
        loadingPercent = null;
        inDoubt = List.of();
        quality = salvaged ? Quality.STALE : Quality.NONE;
        reject("its files are damaged: " + where);
      }
      default -> {}
    }
  }

  /** Weighs a copy that is still as the files left it against the shard's place for it. */
  void review(Shard shard, Durability level) {
    if (!inDoubt.isEmpty() && !shard.inSync().containsAll(inDoubt)) {
      inDoubt = inDoubt.stream().filter(shard.inSync()::contains).toList();
    }
    if (!restarted) {
      return;
    }
    if (!shard.inSync().contains(config.self().member())) {
      // A pure cache would rather start empty than with values that have since changed.
      disowned |= level == Durability.MEMORY && inDoubt.isEmpty();
      if (!disowned && !foreign && shard.strangers().contains(config.self().id())) {
        disowned = true;
        turn.act(new DiskAction.KeepOldFiles());
        turn.warn(
            "This node was forgotten, so the shard will never go on from the data in its files");
      }
    } else if (loadedLayout != null && defect == null && !disowned) {
      List<SlotRange> strays = loadedLayout.strays(shard.slots());
      if (!strays.isEmpty()) {
        reject(
            "its files hold the keys of %d slots that shard %s does not own, which a stand-alone node can load for holdfast import"
                .formatted(SlotRange.count(strays), shard.name()));
      }
    }
  }

  private void reject(String why) {
    defect = why;
    turn.act(new DiskAction.KeepOldFiles());
    turn.error(
        "This node does not serve its data, because %s. It syncs from a master if there is one. If there is none, accept the loss with: holdfast failover %s --force"
            .formatted(why, config.shard()));
  }

  boolean loading() {
    return loadingPercent != null;
  }

  /** Whether the copy is served only if an operator accepts a loss. */
  boolean defective() {
    return defect != null && !disowned;
  }

  /** Whether there is data that the shard could go on from. */
  boolean hasData() {
    return quality != Quality.NONE && !disowned;
  }

  @Nullable Position position() {
    return hasData() ? history.positionAt(offset) : null;
  }

  @Nullable Position resumablePosition() {
    return isExact() ? history.positionAt(offset) : null;
  }

  boolean isExact() {
    return quality == Quality.EXACT;
  }

  /** The copy has every write that has been acknowledged by now. */
  void isCurrent() {
    currentAt = turn.now();
  }

  @Nullable Long ageMillis() {
    return hasData() ? NANOSECONDS.toMillis(turn.since(currentAt)) : null;
  }

  CopyStatus status(@Nullable DiskFault diskFault) {
    return new CopyStatus(
        restarted, inDoubt, loadingPercent, defective() ? defect : null, diskFault);
  }

  /**
   * The store may hold part of a record. It still has every write that the node acknowledged, so it
   * remains a copy of last resort: with no history, its position is below that of any other.
   */
  void spoil() {
    if (quality != Quality.NONE) {
      quality = Quality.STALE;
      history = History.EMPTY;
    }
  }

  History history() {
    return history;
  }

  /** What a new master's history begins with. */
  History provenHistory() {
    return isExact() && hasData() ? history : History.EMPTY;
  }

  long offset() {
    return offset;
  }

  void reach(long newOffset) {
    offset = newOffset;
  }

  /** The files are being cut at this offset and loaded again. */
  void cutBack(long to) {
    uncutOffset = offset;
    offset = to;
    loadingPercent = 0;
    turn.act(new DiskAction.CutBack(to));
  }

  void lead(long epoch, long start, long end) {
    if (defective()) {
      turn.error("This node leads by force, and gives up what it cannot serve: " + defect);
    }
    history = provenHistory().branch(epoch, start);
    exactAt(end);
    joinHistory();
  }

  void follow(SyncAnswer answer) {
    if (foreign && loadedLayout != null) {
      turn.warn(
          "The keys in this node's files are not of shard "
              + config.shard()
              + ", whose master's keys take their place");
    }
    history = answer.history();
    if (answer.fullSync()) {
      quality = Quality.NONE;
    }
    joinHistory();
  }

  private void joinHistory() {
    restarted = false;
    foreign = false;
    disowned = false;
    loadedLayout = null;
    defect = null;
  }

  void exactAt(long newOffset) {
    quality = Quality.EXACT;
    offset = newOffset;
  }

  /** Promises not to serve as master before {@code time}. */
  void promise(long time) {
    promisedUntil = Math.max(promisedUntil, time);
  }

  long promisedUntil() {
    return promisedUntil;
  }

  List<Member> inherits() {
    return inherits;
  }

  /** Once registered, the node may acknowledge writes that no earlier incarnation's name covers. */
  void registered() {
    inherits = List.of();
  }

  /** Null if there is nothing that should take the place of the files. */
  @Nullable SnapshotLabel label(String clusterId, boolean atRest) {
    if (!hasData() || loading() || defect != null) {
      return null;
    }
    List<Member> standsFor = new ArrayList<>();
    if (atRest && quality == Quality.EXACT) {
      standsFor.addAll(inherits);
      standsFor.add(config.self().member());
    }
    return new SnapshotLabel(clusterId, config.shard(), history, offset, standsFor);
  }
}
