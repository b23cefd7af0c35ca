package io.holdfast.node.server;

import io.holdfast.node.session.Receipt;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.socket.DuplexChannel;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Finds out, for the commands that ask, whether one connection's replies were sent.
 *
 * <p>A client that has closed its connection looks like one that has only shut its side and still
 * reads, and a write to either succeeds. But the first answers it with a reset. So a reply to such
 * a client counts as sent only if the socket is still good a moment later.
 */
final class Receipts {
  /** Above the round trip to any likely client. */
  private static final long RESET_WAIT_MILLIS = 200;

  private final Channel channel;
  private final Runnable onLastSettled;
  private List<Receipt> fresh = List.of();
  private int unsettled;

  Receipts(Channel channel, Runnable onLastSettled) {
    this.channel = channel;
    this.onLastSettled = onLastSettled;
  }

  /** Adds a receipt for the replies that are being made. */
  void expect(Receipt receipt) {
    if (fresh.isEmpty()) {
      fresh = new ArrayList<>(1);
    }
    fresh.add(receipt);
    unsettled++;
  }

  boolean anyUnsettled() {
    return unsettled > 0;
  }

  /** Returns those added since the last call, for {@link #follow} or {@link #settle}. */
  List<Receipt> takeFresh() {
    List<Receipt> taken = fresh;
    if (!taken.isEmpty()) {
      fresh = List.of();
    }
    return taken;
  }

  /** Their replies have just been written to the socket, or queued for it. */
  @SuppressWarnings("FutureReturnValueIgnored") // The timer cannot fail.
  void follow(List<Receipt> receipts) {
    if (receipts.isEmpty()) {
      return;
    }
    channel
        .writeAndFlush(Unpooled.EMPTY_BUFFER)
        .addListener(
            written -> {
              if (written.isSuccess()
                  && channel instanceof DuplexChannel duplex
                  && duplex.isInputShutdown()) {
                Runnable check = () -> settle(receipts, isStillGood());
                channel.eventLoop().schedule(check, RESET_WAIT_MILLIS, TimeUnit.MILLISECONDS);
              } else {
                settle(receipts, written.isSuccess());
              }
            });
  }

  /** The latest first, which is the order to undo things in. */
  void settle(List<Receipt> receipts, boolean sent) {
    receipts.reversed().forEach(receipt -> receipt.settle(sent));
    unsettled -= receipts.size();
    if (unsettled == 0 && !receipts.isEmpty()) {
      onLastSettled.run();
    }
  }

  /** A write of no bytes fails on a socket that has been reset. */
  private boolean isStillGood() {
    try {
      if (channel.isActive()
          && channel instanceof UnixChannel unix
          && unix.fd() instanceof Socket socket) {
        socket.sendAddress(0, 0, 0);
      }
      return channel.isActive();
    } catch (IOException e) {
      return false;
    }
  }
}
