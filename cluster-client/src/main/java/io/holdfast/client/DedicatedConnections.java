package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One node's pool of connections for what cannot share one: blocking commands and watches. Each
 * carries one call at a time. It lives on the I/O thread.
 */
final class DedicatedConnections implements Connection.Owner {
  private static final int MAX_BUSY = 4096;
  private static final int MAX_IDLE = 16;

  private final Endpoint endpoint;
  private final Router router;
  private final Set<Connection> busy = new HashSet<>();
  private final ArrayDeque<Connection> idle = new ArrayDeque<>();
  private final Set<Call<?>> dialing = new HashSet<>();

  DedicatedConnections(Endpoint endpoint, Router router) {
    this.endpoint = endpoint;
    this.router = router;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are handled.
  void send(Call<?> call) {
    Connection spare = idle.pollLast();
    if (spare != null) {
      sendOn(spare, call);
    } else if (busy.size() + dialing.size() >= MAX_BUSY) {
      router.fail(call, MAX_BUSY + " blocking calls and watches are open already");
    } else {
      dialing.add(call);
      router
          .dialer()
          .dialNode(endpoint.address())
          .whenComplete((opened, failure) -> dialled(call, opened, failure));
    }
  }

  private void dialled(Call<?> call, Connection opened, @Nullable Throwable failure) {
    boolean wanted = dialing.remove(call);
    if (failure == null && wanted) {
      opened.workFor(this);
      sendOn(opened, call);
    } else if (failure == null) {
      opened.close("no longer needed");
    } else if (wanted) {
      router.routeLater(call);
    }
  }

  void sendOn(Connection connection, Call<?> call) {
    busy.add(connection);
    if (router.clearToSend(call, connection)) {
      connection.send(call);
      connection.flush();
    } else {
      connection.close("its call has ended");
    }
  }

  @Override
  public void answered(Connection from, Call<?> call, Resp reply) {
    Pin pin = call.pin;
    Refusal refusal = Refusal.of(call, reply);
    if (reply instanceof Resp.Err && pin != null) {
      from.close("it may still be watching");
    } else if (pin == null || call.command.body() != null) {
      recycle(from);
    } else if (pin.released) {
      from.close("the watch has ended");
    } else {
      pin.connection = from;
      pin.pool = this;
    }
    router.settle(call, reply, refusal, endpoint);
  }

  private void recycle(Connection connection) {
    busy.remove(connection);
    if (idle.size() < MAX_IDLE) {
      idle.add(connection);
    } else {
      connection.close("enough are idle");
    }
  }

  @Override
  public void lost(Connection connection, List<Call<?>> unanswered, Throwable cause) {
    busy.remove(connection);
    idle.remove(connection);
    unanswered.stream().filter(router::survivesLoss).forEach(router::routeLater);
  }

  void tick(long now) {
    List.copyOf(dialing).forEach(call -> router.watchDeadline(call, now));
    for (Connection connection : List.copyOf(idle)) {
      connection.tick();
      if (connection.silentTicks() > Connection.SILENT_TICKS) {
        connection.close("the connection is silent");
      }
    }
    for (Connection connection : List.copyOf(busy)) {
      for (Call<?> call : List.copyOf(connection.inFlight())) {
        router.watchDeadline(call, now);
        if (!call.housekeeping && call.isDone()) {
          // Or the server would go on to pop an element for nobody.
          connection.close("its call has ended");
        }
      }
    }
  }

  void closeAll() {
    dialing.forEach(router::routeLater);
    dialing.clear();
    List.copyOf(idle).forEach(connection -> connection.close("the node is no longer in use"));
    List.copyOf(busy).forEach(connection -> connection.close("the node is no longer in use"));
  }
}
