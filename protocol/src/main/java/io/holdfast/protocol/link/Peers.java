package io.holdfast.protocol.link;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Json;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One-way JSON messages to and from other processes, by address. Sending to an address dials it,
 * and keeps it dialled for as long as it is sent to, so the set of peers needs no managing.
 *
 * <p>Nothing blocks, and delivery is at most once: the latest few messages wait for a dial under
 * way, and are dropped if it fails. Use it on its loop only. The listener runs there too, but never
 * from within {@link #send}.
 */
public final class Peers<M> {
  static final String PURPOSE = "control";
  private static final int MAX_WAITING = 32;

  /** A link that ends sooner than this does not earn an immediate redial. */
  private static final long SETTLED_NANOS = MILLISECONDS.toNanos(200);

  private static final long REDIAL_NANOS = SECONDS.toNanos(1);
  private static final long UNUSED_SECONDS = 30;

  /** What happens on the links. */
  public interface Listener<M> {
    void received(M message);

    /** A link that was dialled to this address has closed. */
    default void disconnected(Address address) {}

    /** Called for each attempt to dial that fails. */
    default void unreachable(Address address, LinkException why) {}
  }

  private final EventLoop loop;
  private final LinkDialer dialer;
  private final Class<M> type;
  private final Listener<M> listener;
  private final Map<Address, Route> routes = new HashMap<>();
  private final Set<Channel> channels = new HashSet<>();
  private final Future<?> sweeper;
  private boolean closed;

  /** From here on it takes the acceptor's control links. May be called on any thread. */
  public Peers(
      EventLoop loop,
      LinkDialer dialer,
      LinkAcceptor acceptor,
      Class<M> type,
      Listener<M> listener) {
    this.loop = loop;
    this.dialer = dialer;
    this.type = type;
    this.listener = listener;
    sweeper = loop.scheduleWithFixedDelay(this::sweep, UNUSED_SECONDS, UNUSED_SECONDS, SECONDS);
    acceptor.serve(
        PURPOSE,
        loop,
        request -> {
          request.accept(Map.of());
          adopt(request.channel());
        });
  }

  public void send(Address to, M message) {
    if (!closed) {
      routes.computeIfAbsent(to, Route::new).send(Json.bytes(message));
    }
  }

  /** By address, why the latest dial met another secret, a bad certificate or a stranger. */
  public Map<String, String> rejections() {
    Map<String, String> reasons = new HashMap<>();
    for (Route route : routes.values()) {
      if (route.rejection != null) {
        reasons.put(route.address.toString(), route.rejection);
      }
    }
    return reasons;
  }

  public void close() {
    closed = true;
    sweeper.cancel(false);
    List.copyOf(channels).forEach(Channels::close);
  }

  private ControlLink adopt(Channel channel) {
    Channels.resetOnClose(channel);
    ControlLink link = new ControlLink(channel, json -> listener.received(Json.read(json, type)));
    channels.add(channel);
    channel.closeFuture().addListener(done -> channels.remove(channel));
    if (closed) {
      link.close();
    }
    return link;
  }

  private void sweep() {
    routes.values().removeIf(Route::retire);
  }

  /** The way to one address. */
  private final class Route {
    private final Address address;
    private final Backoff backoff = new Backoff();
    private final Queue<byte[]> waiting = new ArrayDeque<>();
    private @Nullable ControlLink link;
    private @Nullable String rejection;
    private boolean dialling;
    private long lastSent;

    Route(Address address) {
      this.address = address;
    }

    void send(byte[] message) {
      lastSent = System.nanoTime();
      if (link != null) {
        link.send(message);
        return;
      }
      if (waiting.size() == MAX_WAITING) {
        waiting.remove();
      }
      waiting.add(message);
      dialIfWanted();
    }

    /** Hangs up if the route has gone unused, and returns whether nothing is left of it. */
    boolean retire() {
      if (dialling || System.nanoTime() - lastSent < SECONDS.toNanos(UNUSED_SECONDS)) {
        return false;
      }
      if (link != null) {
        link.close();
      }
      return true;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A dial reports through its callbacks.
    private void dialIfWanted() {
      boolean wanted = System.nanoTime() - lastSent < REDIAL_NANOS;
      if (wanted && !dialling && !closed && !loop.isShuttingDown()) {
        dialling = true;
        loop.schedule(
            () -> dialer.dial(loop, address, PURPOSE, Map.of(), this::opened, this::failed),
            backoff.nextMillis(),
            MILLISECONDS);
      }
    }

    private void opened(RawLink raw) {
      long since = System.nanoTime();
      dialling = false;
      rejection = null;
      ControlLink opened = adopt(raw.channel());
      link = opened;
      raw.channel().closeFuture().addListener(done -> ended(System.nanoTime() - since));
      waiting.forEach(opened::send);
      waiting.clear();
    }

    private void ended(long lifetimeNanos) {
      link = null;
      if (lifetimeNanos > SETTLED_NANOS) {
        backoff.reset();
      }
      if (!closed) {
        loop.execute(() -> listener.disconnected(address));
        dialIfWanted();
      }
    }

    private void failed(LinkException why) {
      dialling = false;
      rejection = why.isMismatch() ? why.getMessage() : null;
      waiting.clear();
      if (!closed) {
        dialIfWanted();
        listener.unreachable(address, why);
      }
    }
  }
}
