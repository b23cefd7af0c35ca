package io.holdfast.sentinel.core;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.CopyStatus;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.NodeStatus;
import io.holdfast.protocol.cluster.Position;
import org.jspecify.annotations.Nullable;

/** What one sentinel knows of one member, from probing it. */
final class NodeMonitor {
  private static final int PROBES_PER_DOWN_AFTER = 5;

  /** A dying process may still accept a connection or two before its port closes. */
  private static final int PROMPT_REDIALS = 3;

  private final Turn turn;
  private final Address sentinel;
  private final String clusterId;
  private final NodeInfo node;
  private Message.@Nullable Report report;
  private long reportedAt;
  private long heardAt;
  private long answeredProbe = Long.MIN_VALUE;
  private long refusedAt = Long.MIN_VALUE;
  private long markedDownAt = Long.MIN_VALUE;
  private long restartingUntil = Long.MIN_VALUE;
  private long probeDue;
  private int redials;
  private long newsSentAt;
  private long mapMovedAt;

  NodeMonitor(Turn turn, Address sentinel, String clusterId, NodeInfo node) {
    this.turn = turn;
    this.sentinel = sentinel;
    this.clusterId = clusterId;
    this.node = node;
    heardAt = turn.now();
    probeDue = turn.now();
    newsSentAt = turn.now();
    mapMovedAt = turn.now();
  }

  NodeInfo node() {
    return node;
  }

  Member member() {
    return node.member();
  }

  /** This sentinel's own opinion. A node that has had no time to answer is neither down nor up. */
  boolean down() {
    return refusedAt > answeredProbe
        || silence() > turn.downAfter()
        || (report != null && report.status().wedged());
  }

  boolean up() {
    return answeredProbe != Long.MIN_VALUE && !down();
  }

  /** Whether it has answered since the majority gave up on it, which this sentinel may not have. */
  boolean recovered() {
    return up() && answeredProbe >= markedDownAt;
  }

  void markedDown() {
    markedDownAt = turn.now();
  }

  boolean answeredProbeSince(long time) {
    return answeredProbe >= time && !down();
  }

  long silence() {
    return turn.since(heardAt);
  }

  @Nullable NodeStatus status() {
    return report == null ? null : report.status();
  }

  @Nullable Position position() {
    return report == null ? null : report.position();
  }

  /** The highest format level that it understands, if it is up to say so. */
  int level() {
    return report == null || down() ? Votes.UNKNOWN_LEVEL : report.level();
  }

  CopyStatus copy() {
    return report == null ? CopyStatus.SOUND : report.status().copy();
  }

  /** How long ago its data was last known to be up to date, if it has any and has said. */
  @Nullable Long dataAgeSeconds() {
    Long millis = report == null ? null : report.dataAgeMillis();
    return millis == null
        ? null
        : Math.ceilDiv(millis + NANOSECONDS.toMillis(turn.since(reportedAt)), 1000);
  }

  /** Whether it answers, and is getting on with loading its files, or its next run is about to. */
  boolean loading() {
    return restarting() || (copy().loading() && copy().diskFault() == null && !down());
  }

  /** Whether a later run of this node is reading its log, and has yet to register. */
  boolean restarting() {
    return turn.now() < restartingUntil;
  }

  void heardOfStart(Member run) {
    if (run.id().equals(member().id()) && run.incarnation() > member().incarnation()) {
      restartingUntil = turn.now() + turn.downAfter();
    }
  }

  boolean fencedAt(long epoch) {
    return report != null && report.status().fencedEpoch() == epoch;
  }

  boolean online() {
    return report != null && report.status().online() && !down();
  }

  boolean leaving() {
    return report != null && report.status().leaving();
  }

  void heard(Message.Report latest) {
    if (latest.mapVersion() > mapVersion()) {
      mapMoved();
    }
    if (report == null || latest.sequence() > report.sequence()) {
      report = latest;
      reportedAt = turn.now();
    }
    Long probe = latest.probeSentAt();
    // An echo from the future answers a probe of this sentinel's previous run.
    if (probe != null && probe > answeredProbe && probe <= turn.now()) {
      answeredProbe = probe;
      heardAt = turn.now();
      redials = 0;
    }
  }

  void refused() {
    refusedAt = turn.now();
  }

  void disconnected() {
    if (redials < PROMPT_REDIALS) {
      redials++;
      probe();
    }
  }

  /** Time in which this sentinel did not run says nothing about the node. */
  void excusePause(long pause) {
    heardAt = Math.min(turn.now(), heardAt + pause);
  }

  void probeIfDue() {
    if (turn.now() >= probeDue) {
      probe();
    }
  }

  void probe() {
    // Less half a tick, so that a tick that comes a little early still finds it due.
    probeDue =
        turn.now() + turn.downAfter() / PROBES_PER_DOWN_AFTER - SentinelMachine.TICK.toNanos() / 2;
    turn.send(
        node.address(),
        new Message.Probe(clusterId, sentinel, node.member(), turn.now(), turn.downAfter()));
  }

  long mapVersion() {
    return report == null ? 0 : report.mapVersion();
  }

  long shardVersion() {
    return report == null ? 0 : report.shardVersion();
  }

  void sendNews(Message.ToNode news) {
    newsSentAt = turn.now();
    turn.send(node.address(), news);
  }

  long sinceNewsSent() {
    return turn.since(newsSentAt);
  }

  /** Its map is current, has advanced, or has been sent what it lacks. */
  void mapMoved() {
    mapMovedAt = turn.now();
  }

  long sinceMapMoved() {
    return turn.since(mapMovedAt);
  }
}
