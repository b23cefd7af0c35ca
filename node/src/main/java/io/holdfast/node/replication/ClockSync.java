package io.holdfast.node.replication;

import io.holdfast.node.exec.Engine;
import io.holdfast.node.state.AgreedLevel;
import io.holdfast.node.state.Clock;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import io.netty.channel.EventLoop;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a replica's {@link Clock} at its master's time, for as long as one link lasts.
 *
 * <p>The link's first reading was made after the dial, so its age is known. A later one may have
 * queued behind the log. If it looks late, the replica asks for the time on a link of its own.
 */
public final class ClockSync {
  private static final String LINK = "clock";

  private final Clock clock;
  private final AgreedLevel level;
  private final LinkDialer dialer;
  private final EventLoop loop;
  private final Address master;
  private final long dialledAt = System.nanoTime();
  private boolean heard;
  private boolean asking;
  private boolean stopped;

  /** Make it before the link is dialled, and use it on the loop. */
  public ClockSync(Engine engine, LinkDialer dialer, EventLoop loop, Address master) {
    this.clock = engine.clock();
    this.level = engine.admission().level();
    this.dialer = dialer;
    this.loop = loop;
    this.master = master;
  }

  public static void serve(Clock clock, LinkAcceptor acceptor, EventLoop loop) {
    acceptor.serve(LINK, loop, request -> request.reply(clock.millis()));
  }

  void received(long mastersMillis) {
    if (!heard) {
      heard = true;
      follow(mastersMillis, dialledAt);
    } else if (!stopped
        && !clock.advanceTo(mastersMillis)
        && !asking
        && level.allows(FormatLevel.SECOND)) {
      ask();
    }
  }

  void stop() {
    stopped = true;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // After a failure, the next reading asks again.
  private void ask() {
    asking = true;
    long askedAt = System.nanoTime();
    dialer
        .call(loop, master, LINK, "", Long.class)
        .whenComplete(
            (millis, failure) -> {
              asking = false;
              if (failure == null) {
                follow(millis, askedAt);
              }
            });
  }

  private void follow(long mastersMillis, long askedAt) {
    if (!stopped) {
      clock.follow(mastersMillis, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - askedAt));
    }
  }
}
