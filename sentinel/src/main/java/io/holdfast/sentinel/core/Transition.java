package io.holdfast.sentinel.core;

import io.holdfast.protocol.cluster.Accounts;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Applies one change to a map. The changes to a single shard are {@link ShardTransition}'s. */
final class Transition {
  /** Puts a restored map ahead of any that the lost sentinels made and no survivor saw. */
  private static final long RESTORE_LEAP = 1_000_000;

  private final ClusterMap before;
  private final SortedMap<String, Shard> shards;
  private final SortedMap<String, String> settings;
  private final List<EventDraft> drafts = new ArrayList<>();
  private final long timeMillis;
  private String clusterId;
  private long version;

  /** For trying a change out. */
  Transition(ClusterMap before) {
    this(before, 0);
  }

  Transition(ClusterMap before, long timeMillis) {
    this.timeMillis = timeMillis;
    this.before = before;
    shards = new TreeMap<>(before.shards());
    settings = new TreeMap<>(before.settings());
    clusterId = before.clusterId();
    version = before.version() + 1;
  }

  /** The map after a change, which is the same map if the change's conditions do not hold. */
  static ClusterMap after(Change change, ClusterMap map) {
    Transition transition = new Transition(map);
    return transition.apply(change) ? transition.result() : map;
  }

  /** Returns whether the change's conditions held. */
  boolean apply(Change change) {
    return switch (change) {
      case Change.Found found -> found(found);
      case Change.RaiseLevel raise -> raiseLevel(raise);
      case Change.Restore restore -> restore(restore.map());
      case Change.Configure(String name, String value) ->
          !value.equals(settings.put(name, value)) && announce("+set", name + " " + value);
      case Change.SetUser user -> setUser(user);
      case Change.Announce(String name, String payload) -> announce(name, payload);
      case Change.RemoveShard(String name) -> remove(name);
      case Change.OfMove ofMove -> moves().apply(ofMove, version);
      case Change.OfShard ofShard -> before.founded() && applyToShard(ofShard);
    };
  }

  ClusterMap result() {
    return new ClusterMap(clusterId, version, shards, settings);
  }

  List<EventDraft> drafts() {
    return drafts;
  }

  private MoveTransition moves() {
    return new MoveTransition(shards, drafts);
  }

  private boolean remove(String name) {
    Shard shard = shards.get(name);
    if (shard == null || ShardTransition.obstacleToRemoving(shard).isPresent()) {
      return false;
    }
    shards.remove(name);
    return drafts.add(EventDraft.aboutMaster("-monitor", shard));
  }

  private boolean announce(String name, String payload) {
    return drafts.add(EventDraft.plain(name, payload));
  }

  private boolean setUser(Change.SetUser change) {
    String key = Accounts.key(change.name());
    if (!Objects.equals(settings.get(key), change.before())) {
      return false;
    }
    settings.compute(key, (_, _) -> change.after());
    return announce(change.after() == null ? "-user" : "+user", change.name());
  }

  private boolean found(Change.Found found) {
    clusterId = found.clusterId();
    setLevel(found.level());
    return !before.founded();
  }

  private boolean raiseLevel(Change.RaiseLevel raise) {
    if (raise.mapVersion() != before.version() || raise.level() <= before.level()) {
      return false;
    }
    setLevel(raise.level());
    return announce("+upgraded", "format level " + raise.level());
  }

  /** The first level is written as no setting, as a sentinel at that level would leave it. */
  private void setLevel(int level) {
    settings.compute(
        FormatLevel.SETTING, (_, _) -> level > FormatLevel.FIRST ? Integer.toString(level) : null);
  }

  private boolean restore(ClusterMap map) {
    if (!shards.isEmpty() || !map.founded()) {
      return false;
    }
    clusterId = map.clusterId();
    version = Math.max(version, map.version()) + RESTORE_LEAP;
    settings.putAll(map.settings());
    setLevel(map.level());
    announce("+recovered", clusterId);
    for (Shard shard : map.shards().values()) {
      shards.put(
          shard.name(), new ShardTransition(shard, before, timeMillis, drafts).restored(version));
    }
    map.shards().keySet().forEach(moves()::abortIfUnsteady);
    return true;
  }

  private boolean applyToShard(Change.OfShard change) {
    Shard shard = shards.get(change.shard());
    if (change instanceof Change.Register register) {
      Optional<Shard> home = before.shardOf(register.node().id());
      if (register.level() < before.level()
          || (home.isPresent() && !home.get().name().equals(register.shard()))) {
        return false;
      }
      if (shard == null) {
        create(register);
        return true;
      }
    }
    if (shard == null) {
      return false;
    }
    ShardTransition transition = new ShardTransition(shard, before, timeMillis, drafts);
    if (!transition.apply(change)) {
      return false;
    }
    Shard after = transition.result();
    if (after.nodes().isEmpty()) {
      shards.remove(after.name());
    } else {
      shards.put(after.name(), after);
      moves().abortIfUnsteady(after.name());
    }
    return true;
  }

  private void create(Change.Register first) {
    Member master = first.node().member();
    // No epoch exceeds the map's version, so a shard that reuses a name reuses no epoch.
    long epoch = shards.isEmpty() ? 1 : version;
    Shard shard =
        new Shard(
            first.shard(),
            epoch,
            Shard.Phase.SERVING,
            master,
            List.of(master),
            1,
            shards.isEmpty() ? List.of(SlotRange.ALL) : List.of(),
            List.of(first.node()),
            List.of(),
            null,
            false,
            null,
            List.of(),
            List.of());
    shards.put(shard.name(), shard);
    drafts.add(EventDraft.aboutMaster("+monitor", shard));
    if (first.hasData()) {
      drafts.add(
          EventDraft.aboutMaster("+from-snapshot", shard)
              .because("the shard starts with the data of its first node's snapshot"));
    }
  }
}
