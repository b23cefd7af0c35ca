package io.holdfast.node.server;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.session.Push;
import io.holdfast.node.session.Receipt;
import io.holdfast.node.session.Session;
import io.netty.channel.Channel;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.concurrent.atomic.AtomicBoolean;

/** A {@link Connection} as commands see it. It carries other threads' calls to the worker's. */
final class ClientLink implements Session.Link {
  private final Connection connection;
  private final Channel channel;
  private final Protocol protocol;
  private final PushQueue pushes;
  private final Receipts receipts;
  private final AtomicBoolean woken = new AtomicBoolean();

  ClientLink(
      Connection connection,
      Channel channel,
      Protocol protocol,
      PushQueue pushes,
      Receipts receipts) {
    this.connection = connection;
    this.channel = channel;
    this.protocol = protocol;
    this.pushes = pushes;
    this.receipts = receipts;
  }

  @Override
  public void push(Push message) {
    if (pushes.offer(protocol.frame(message))) {
      wake();
    } else {
      channel.eventLoop().execute(connection::drop);
    }
  }

  @Override
  public long movePushesTo(Buffer replies) {
    return pushes.drainTo(replies);
  }

  @Override
  public void afterReply(Receipt receipt) {
    receipts.expect(receipt);
  }

  @Override
  public boolean awaitsReceipts() {
    return receipts.anyUnsettled();
  }

  @Override
  public void wake() {
    if (!woken.get() && woken.compareAndSet(false, true)) {
      channel.eventLoop().execute(this::awake);
    }
  }

  private void awake() {
    woken.set(false);
    connection.schedule();
  }

  @Override
  public void close() {
    channel.eventLoop().execute(connection::quit);
  }

  @Override
  public String remoteAddress() {
    return describe(channel.remoteAddress());
  }

  @Override
  public String localAddress() {
    return describe(channel.localAddress());
  }

  /** A Unix socket's client has no address, so both ends go by the listener's path, as in Redis. */
  private String describe(SocketAddress end) {
    return end instanceof InetSocketAddress inet
        ? NetUtil.toSocketAddressString(inet)
        : channel.parent().localAddress() + ":0";
  }

  @Override
  public long inputBytes() {
    return connection.inputBytes();
  }

  @Override
  public long outputBytes() {
    return connection.outputBytes();
  }
}
