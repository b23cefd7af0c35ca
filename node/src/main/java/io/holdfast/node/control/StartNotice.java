package io.holdfast.node.control;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.link.Peers;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Speaks for a node that is reading its log. It cannot register before it knows whose place it
 * takes, and the sentinels must not give up its writes meanwhile. Use it on the control thread.
 */
final class StartNotice {
  private final Peers<Message> peers;
  private final Message.Starting notice;
  private final Set<Address> sentinels;

  StartNotice(Peers<Message> peers, Message.Starting notice, List<Address> configured) {
    this.peers = peers;
    this.notice = notice;
    this.sentinels = new LinkedHashSet<>(configured);
  }

  /** A sentinel that the node was not told of finds it by probing its last run. */
  void heard(Message message) {
    if (message instanceof Message.Probe probe && probe.clusterId().equals(notice.clusterId())) {
      sentinels.add(probe.sentinel());
    }
  }

  void send() {
    sentinels.forEach(sentinel -> peers.send(sentinel, notice));
  }
}
