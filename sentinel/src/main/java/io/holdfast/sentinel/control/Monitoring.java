package io.holdfast.sentinel.control;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.NodeFigures;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.link.LinkDialer;
import io.holdfast.sentinel.core.ShardView;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What a sentinel shows to dashboards and metrics. Any thread may ask, and none is kept waiting.
 */
public final class Monitoring {
  /** Nodes are asked only while somebody is looking: once a second, and 200 a second at most. */
  private static final long BETWEEN_ROUNDS = MILLISECONDS.toNanos(950);

  private static final long PER_NODE = MILLISECONDS.toNanos(5);
  private static final long GRACE = SECONDS.toNanos(3);

  private record Answer(NodeFigures figures, long receivedAt) {}

  private final ControlLoop control;
  private final LinkDialer dialer;
  private final EventLoop loop;
  private final Map<Member, Answer> answers = new ConcurrentHashMap<>();
  private long nextRound = System.nanoTime();

  public Monitoring(ControlLoop control, LinkDialer dialer, EventLoop loop) {
    this.control = control;
    this.dialer = dialer;
    this.loop = loop;
  }

  public Status status() {
    return control.view().status();
  }

  /** The events that are still kept, oldest first. */
  public List<ClusterEvent> events() {
    return control.view().state().events();
  }

  /** How long it is since the thread that decides last went round. */
  public Duration silence() {
    return Duration.ofNanos(System.nanoTime() - control.publishedAt());
  }

  /** By node id, the figures that have lately come in. Calling this is what makes more come. */
  public synchronized Map<String, NodeFigures> figures() {
    List<NodeInfo> nodes =
        control.view().health().shards().values().stream()
            .flatMap(shard -> shard.nodes().stream())
            .filter(node -> !node.subjectivelyDown())
            .map(ShardView.Node::info)
            .toList();
    long now = System.nanoTime();
    long period = Math.max(BETWEEN_ROUNDS, nodes.size() * PER_NODE);
    if (now - nextRound >= 0) {
      nextRound = now + period;
      nodes.forEach(this::ask);
    }
    answers.values().removeIf(answer -> now - answer.receivedAt() > period + GRACE);
    Map<String, NodeFigures> fresh = new HashMap<>();
    for (NodeInfo node : nodes) {
      Answer answer = answers.get(node.member());
      if (answer != null) {
        fresh.put(node.id(), answer.figures());
      }
    }
    return fresh;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A node that does not answer has no figures.
  private void ask(NodeInfo node) {
    dialer
        .call(loop, node.address(), NodeFigures.LINK, Map.of(), NodeFigures.class)
        .thenAccept(figures -> answers.put(node.member(), new Answer(figures, System.nanoTime())));
  }
}
