package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.io.UncheckedIOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A second, blocking connection to a node, on which a lone caller does its own I/O.
 *
 * <p>Going through the I/O thread costs two thread wake-ups, which is most of a call on a fast
 * network, and buys nothing when there is no other call to batch with. So a blocking call that
 * finds nothing pending for its node takes this line. Anything unusual (a refusal, a broken socket,
 * silence) sends it down the ordinary path, which alone knows how to retry. The line is closed
 * then, because its {@link Writers} go with the call.
 */
final class DirectLine {
  private static final Logger LOG = LoggerFactory.getLogger(DirectLine.class);

  /** Small enough for an empty socket buffer, so the write cannot block. */
  private static final int MAX_BYTES = 8 * 1024;

  private static final long FRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(900);
  private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final long SILENT_NANOS = TimeUnit.MILLISECONDS.toNanos(1800);

  /** An open line, trusted only while the shared connection it was opened beside stays up. */
  private record Line(ServerConnection socket, Wire wire, Connection twin) {}

  private final Endpoint endpoint;
  private final Router router;

  /** Guards the fields below. */
  private final AtomicBoolean taken = new AtomicBoolean();

  private @Nullable Line line;
  private long usedAt = System.nanoTime() - FRESH_NANOS;

  DirectLine(Endpoint endpoint, Router router) {
    this.endpoint = endpoint;
    this.router = router;
  }

  /** Returns true if it ended the call, and false if the call is to take the ordinary path. */
  boolean carry(Call<?> call) {
    Connection twin = endpoint.healthyConnection();
    if (endpoint.pending.get() != 0
        || twin == null
        || !fits(call.command)
        || !taken.compareAndSet(false, true)) {
      return false;
    }
    twin.noteUse();
    if (call.createdAt - usedAt >= FRESH_NANOS) {
      router.inBackground(() -> freshen(twin));
      return false;
    }
    try {
      return line != null && line.twin().equals(twin) && exchange(call, line);
    } finally {
      giveBack();
    }
  }

  private static boolean fits(Command command) {
    Script script = command.script();
    return command.byteCount() + (script == null ? 0 : script.source().length()) <= MAX_BYTES
        && command.body() == null
        && command.waitNanos() == 0;
  }

  private boolean exchange(Call<?> call, Line open) {
    if (!call.expose()) {
      return false;
    }
    Resp reply = null;
    try {
      open.wire().write(call, open.socket().output());
      open.socket().flush();
      reply = awaitReply(call, open.socket());
    } catch (UncheckedIOException e) {
      LOG.debug("The direct connection to {} broke", endpoint, e);
    } finally {
      if (reply == null) {
        hangUp();
      }
    }
    if (reply == null) {
      return !router.survivesLoss(call);
    }
    usedAt = call.createdAt;
    open.wire().read(call, reply);
    if (Refusal.of(call, reply) != Refusal.NONE) {
      call.refused();
      hangUp();
      return false;
    }
    router.release(call);
    call.answer(reply);
    return true;
  }

  /** Reads in slices, since a blocked read sees neither an interrupt nor a failover. */
  private @Nullable Resp awaitReply(Call<?> call, ServerConnection socket) {
    long healthySince = call.createdAt;
    for (long now = call.createdAt; ; ) {
      Resp reply = socket.next(now + Math.min(SLICE_NANOS, call.deadline - now));
      if (reply != null) {
        return reply;
      }
      now = System.nanoTime();
      if (endpoint.healthyConnection() == null) {
        healthySince = now; // The whole node is slow or gone, and another socket would not help.
      }
      if (Thread.currentThread().isInterrupted()) {
        call.abandon("interrupted");
      } else if (now - call.deadline >= 0) {
        call.expire();
      }
      if (call.isDone() || endpoint.isClosed() || now - healthySince > SILENT_NANOS) {
        return null;
      }
    }
  }

  /** Opens the line, or checks one that has lain idle, since a write must not meet a dead one. */
  private void freshen(Connection twin) {
    try {
      if (line != null && line.twin().equals(twin)) {
        line.socket().call("PING");
      } else {
        hangUp();
        ServerConnection socket = router.dialer().openDirect(endpoint.address());
        line = new Line(socket, Wire.after(socket.tryCall("HF.HELLO"), new Writers()), twin);
      }
    } catch (UncheckedIOException | ServerException e) {
      LOG.debug("No direct connection to {}", endpoint, e);
      hangUp();
    } finally {
      usedAt = System.nanoTime();
      giveBack();
    }
  }

  /** Closes the line now, or else when its user gives it back. */
  void discard() {
    if (taken.compareAndSet(false, true)) {
      Line open = line;
      line = null;
      taken.set(false);
      if (open != null) {
        router.inBackground(open.socket()::close); // Closing TLS can block.
      }
    }
  }

  private void giveBack() {
    taken.set(false);
    if (endpoint.isClosed()) {
      discard();
    }
  }

  private void hangUp() {
    if (line != null) {
      router.inBackground(line.socket()::close);
      line = null;
    }
  }
}
