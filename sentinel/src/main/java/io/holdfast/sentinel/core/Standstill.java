package io.holdfast.sentinel.core;

import static java.util.stream.Collectors.joining;

import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Shard;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Tells an operator why a shard has no working master, and a way on that works in that state. */
final class Standstill {
  private final Shard shard;
  private final Collection<NodeMonitor> all;

  Standstill(Shard shard, Collection<NodeMonitor> all) {
    this.shard = shard;
    this.all = all;
  }

  String cause() {
    if (all.stream().anyMatch(this::isWholeCopy)) {
      return shard.failingOver()
          ? "a failover is under way"
          : "the master does not answer; a failover needs a majority of the sentinels";
    }
    String copies = shard.inSync().stream().map(this::describe).collect(joining(", "));
    return loading().orElseGet(() -> "no in-sync copy can be reached (" + copies + ")");
  }

  /** The node whose files an election is waiting for, if any. */
  Optional<String> loading() {
    return all.stream()
        .filter(NodeMonitor::loading)
        .findFirst()
        .map(w -> w.node().address() + " is loading its files (" + percentLoaded(w) + "%)");
  }

  private static int percentLoaded(NodeMonitor monitor) {
    Integer percent = monitor.copy().loadingPercent();
    return percent == null || monitor.restarting() ? 0 : percent;
  }

  private boolean isWholeCopy(NodeMonitor monitor) {
    return shard.inSync().contains(monitor.member())
        && !monitor.down()
        && !monitor.copy().loading()
        && monitor.copy().defect() == null;
  }

  private String describe(Member copy) {
    NodeMonitor monitor =
        all.stream().filter(w -> w.member().id().equals(copy.id())).findAny().orElseThrow();
    return monitor.node().address() + " " + condition(monitor, copy);
  }

  private static String condition(NodeMonitor monitor, Member copy) {
    if (monitor.down()) {
      return "is down";
    }
    if (monitor.copy().defect() != null) {
      return "does not serve its data, because " + monitor.copy().defect();
    }
    if (monitor.copy().loading()) {
      return "cannot load its files, because its disk " + monitor.copy().diskFault();
    }
    return monitor.copy().inDoubt().contains(copy)
        ? "may have lost the writes that it had not flushed"
        : "restarted without its data";
  }

  /** Empty if the wait ends by itself. */
  Optional<String> advice() {
    if (all.stream().anyMatch(w -> isWholeCopy(w) || w.loading())) {
      return Optional.empty();
    }
    List<NodeMonitor> candidates = all.stream().filter(w -> w.up() && !w.copy().loading()).toList();
    if (candidates.isEmpty()) {
      return Optional.of(
          "Start one of these nodes. If none can come back, start a new one with --shard "
              + shard.name()
              + " and look here again.");
    }
    NodeMonitor best = MasterElection.bestByForce(candidates);
    Long age = best.dataAgeSeconds();
    String data =
        best.position() == null
            ? "no data"
            : age == null ? "data of unknown age" : "data that is " + span(age) + " old";
    boolean anyAway = all.stream().anyMatch(w -> w.down() && shard.countsOn(w.member().id()));
    return Optional.of(
        (anyAway ? "Start those that are down, or accept" : "Accept")
            + " the loss and go on from %s, which has %s: holdfast failover %s --force"
                .formatted(best.node().address(), data, shard.name()));
  }

  private static String span(long seconds) {
    if (seconds < 2 * 60) {
      return seconds + " s";
    }
    if (seconds < 2 * 3600) {
      return seconds / 60 + " minutes";
    }
    return seconds < 2 * 86_400 ? seconds / 3600 + " hours" : seconds / 86_400 + " days";
  }
}
