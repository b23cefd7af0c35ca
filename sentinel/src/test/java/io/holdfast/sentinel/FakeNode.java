package io.holdfast.sentinel;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Transport;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.CopyStatus;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.NodeStatus;
import io.holdfast.protocol.cluster.Position;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.link.ClusterSecret;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import io.holdfast.protocol.link.Peers;
import io.holdfast.sentinel.server.Listener;
import io.netty.channel.EventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A node of shard "main" with no data, which plays its part in the control protocol: it registers,
 * answers probes, obeys fences and, as master, wants every node that is up in its in-sync set.
 */
final class FakeNode implements AutoCloseable {
  final Address address = TestCluster.freeAddress();
  volatile long offset;

  private final EventLoop loop =
      new MultiThreadIoEventLoopGroup(1, Transport.BEST.ioHandlers()).next();
  private final NodeInfo info;
  private final Set<Address> sentinels;
  private final Peers<Message> peers;
  private volatile ClusterMap map = ClusterMap.EMPTY;
  private long reports;

  FakeNode(String id, long offset, boolean standby, List<Address> sentinels, ClusterSecret secret)
      throws IOException {
    this.offset = offset;
    this.sentinels = new HashSet<>(sentinels);
    info = new NodeInfo(new Member(id, 1), address, 0, 0, 0, standby);
    LinkAcceptor acceptor = new LinkAcceptor(secret);
    acceptor.serve("map", loop, request -> request.reply(map));
    peers = new Peers<>(loop, new LinkDialer(secret), acceptor, Message.class, this::received);
    new Listener(loop, InetAddress.getLoopbackAddress(), address.port(), "")
        .open(acceptor::demandLink);
    var _ = loop.scheduleWithFixedDelay(this::reportToAll, 0, 200, MILLISECONDS);
  }

  ClusterMap map() {
    return map;
  }

  void send(Address to, Message message) {
    loop.execute(() -> peers.send(to, message));
  }

  private void received(Message message) {
    if (message instanceof Message.Probe probe) {
      sentinels.add(probe.sentinel());
      report(probe.sentinel(), probe.sentAt());
    } else if (message instanceof Message.MapUpdate(ClusterMap next, long since)
        && since <= map.version()
        && next.version() > map.version()) {
      map = since == 0 ? next : map.updatedBy(next);
      reportToAll();
    }
  }

  private void reportToAll() {
    sentinels.forEach(sentinel -> report(sentinel, null));
  }

  private void report(Address to, Long probeSentAt) {
    Position position = map.founded() ? new Position(1, offset) : null;
    peers.send(
        to,
        new Message.Report(
            map.clusterId(),
            "main",
            info,
            ++reports,
            probeSentAt,
            map.version(),
            map.version(),
            position,
            null,
            status(),
            FormatLevel.HIGHEST));
  }

  private NodeStatus status() {
    Shard shard = map.shard("main").orElse(null);
    if (shard == null || shard.failingOver()) {
      return new NodeStatus(
          List.of(),
          shard == null ? 0 : shard.epoch(),
          false,
          false,
          false,
          null,
          0,
          null,
          null,
          CopyStatus.SOUND);
    }
    boolean master = shard.master().equals(info.member());
    List<Member> up =
        shard.nodes().stream()
            .filter(node -> !node.standby())
            .map(NodeInfo::member)
            .filter(m -> !shard.down().contains(m))
            .toList();
    NodeStatus.InSyncRequest request =
        master && !Set.copyOf(up).equals(Set.copyOf(shard.inSync()))
            ? new NodeStatus.InSyncRequest(shard.epoch(), shard.inSyncVersion(), up, List.of())
            : null;
    long pausedAt = master && shard.successor() != null ? shard.inSyncVersion() : 0;
    return new NodeStatus(
        List.of(), 0, true, false, false, request, pausedAt, null, null, CopyStatus.SOUND);
  }

  @Override
  public void close() {
    loop.parent().shutdownGracefully(0, 1, SECONDS).syncUninterruptibly();
  }
}
