package io.holdfast.node.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Message;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The node's side of its talk with the sentinels: which are in touch, and what they were told. */
final class Sentinels {
  private static final long ANNOUNCE_ALONE = MILLISECONDS.toNanos(200);
  private static final long ANNOUNCE_IN_TOUCH = SECONDS.toNanos(2);
  private static final long WARNING_INTERVAL = SECONDS.toNanos(10);

  private final List<Address> configured;
  private final Turn turn;
  private final Map<Address, Long> probedAt = new LinkedHashMap<>();
  private long downAfter = SECONDS.toNanos(1);
  private long announcedAt;
  private long quietUntil;
  private String lastDenial = "";

  Sentinels(List<Address> configured, Turn turn) {
    this.configured = configured;
    this.turn = turn;
    announcedAt = turn.now() - ANNOUNCE_IN_TOUCH;
    quietUntil = turn.now() + WARNING_INTERVAL;
  }

  /** How long a silence the sentinels put up with. A master allows its replicas the same. */
  long downAfter() {
    return downAfter;
  }

  boolean inTouch() {
    return !probedAt.isEmpty();
  }

  List<Address> known() {
    return inTouch() ? List.copyOf(probedAt.keySet()) : configured;
  }

  void probed(Message.Probe probe) {
    probedAt.put(probe.sentinel(), turn.now());
    downAfter = probe.downAfter();
    quietUntil = turn.now() + WARNING_INTERVAL;
  }

  void unreachable(Address address) {
    probedAt.remove(address);
  }

  void refusedUs(String reason) {
    quietUntil = turn.now() + WARNING_INTERVAL;
    if (!reason.equals(lastDenial)) {
      lastDenial = reason;
      turn.warn("The sentinels do not register this node: " + reason);
    }
  }

  void tick(Address self) {
    probedAt.values().removeIf(time -> turn.since(time) > 2 * downAfter);
    if (turn.now() > quietUntil) {
      quietUntil = Long.MAX_VALUE;
      turn.warn(
          "No word from the sentinels "
              + configured
              + ". Are most of them running, with this"
              + " cluster's secret, and can they reach this node at "
              + self
              + "?");
    }
  }

  /** Those to send a report to now, unasked. */
  Collection<Address> audience(boolean news) {
    if (news && inTouch()) {
      return probedAt.keySet();
    }
    if (news || turn.since(announcedAt) >= (inTouch() ? ANNOUNCE_IN_TOUCH : ANNOUNCE_ALONE)) {
      announcedAt = turn.now();
      return configured;
    }
    return List.of();
  }
}
