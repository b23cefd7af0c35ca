package io.holdfast.node.server;

import io.holdfast.node.command.Push;
import io.holdfast.node.command.Receipt;
import io.holdfast.node.command.Session;
import io.holdfast.node.memory.Buffer;
import io.netty.channel.Channel;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicBoolean;

/** A {@link Connection} as commands see it. It carries other threads' calls to the worker's. */
final class ClientLink implements Session.Link {
  private final Connection connection;
  private final Channel channel;
  private final Protocol protocol;
  private final Mailbox mailbox;
  private final Receipts receipts;
  private final AtomicBoolean woken = new AtomicBoolean();

  ClientLink(
      Connection connection,
      Channel channel,
      Protocol protocol,
      Mailbox mailbox,
      Receipts receipts) {
    this.connection = connection;
    this.channel = channel;
    this.protocol = protocol;
    this.mailbox = mailbox;
    this.receipts = receipts;
  }

  @Override
  public void push(Push message) {
    if (mailbox.offer(protocol.frame(message))) {
      wake();
    } else {
      channel.eventLoop().execute(connection::drop);
    }
  }

  @Override
  public long takePushes(Buffer replies) {
    return mailbox.drainTo(replies);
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
    return NetUtil.toSocketAddressString((InetSocketAddress) channel.remoteAddress());
  }

  @Override
  public String localAddress() {
    return NetUtil.toSocketAddressString((InetSocketAddress) channel.localAddress());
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
