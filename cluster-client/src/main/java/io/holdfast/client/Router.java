package io.holdfast.client;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.link.Backoff;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes each call to the node that should have it, until it ends.
 *
 * <p>Callers push calls on one lock-free stack. The I/O thread takes the whole stack at once and
 * writes each node's share in one batch, so the busier the client is, the less a call costs. All
 * routing state belongs to that thread, which is what keeps calls in order when a master changes.
 */
final class Router {
  static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private static final int PROMPT_REDIRECTS = 2;

  final Yielding yielding = new Yielding();

  private final Threads threads;
  private final Dialer dialer;
  private final Runnable refresh;
  private final AtomicReference<@Nullable Call<?>> submitted = new AtomicReference<>();
  private final Runnable drain = this::drain;
  private final Map<Address, Endpoint> endpoints = new HashMap<>();
  private final List<Endpoint> retired = new ArrayList<>();
  private final List<Endpoint> woken = new ArrayList<>();
  private final Set<Call<?>> delayed = new HashSet<>();
  private final Endpoint nowhere;
  private volatile Routes routes;
  private volatile boolean closed;

  /** Takes what to run, from any thread and however often, when the topology is in doubt. */
  @SuppressWarnings("FutureReturnValueIgnored") // The tick ends with the I/O thread.
  Router(Settings settings, Threads threads, Runnable refresh) {
    this.threads = threads;
    this.refresh = refresh;
    this.dialer = new Dialer(settings, threads);
    this.nowhere = new Endpoint(null, this);
    this.routes = new Routes(new Topology(Topology.Kind.SINGLE, List.of()), a -> nowhere, nowhere);
    threads.io().scheduleWithFixedDelay(this::tick, TICK_NANOS, TICK_NANOS, TimeUnit.NANOSECONDS);
  }

  Routes routes() {
    return routes;
  }

  Dialer dialer() {
    return dialer;
  }

  void refreshTopology() {
    refresh.run();
  }

  void inBackground(Runnable task) {
    threads.inBackground(task);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Never cancelled.
  void later(long nanos, Runnable task) {
    if (!closed) {
      threads.io().schedule(task, nanos, TimeUnit.NANOSECONDS);
    }
  }

  /** Hands a call to the I/O thread, from any thread. */
  void submit(Call<?> call, Endpoint endpoint) {
    charge(call, endpoint);
    push(call, call);
  }

  /** The same for many, in their order. */
  void submitAll(List<Call<?>> calls, Routes known) {
    Call<?> last = null;
    for (Call<?> call : calls) {
      charge(call, known.master(call.command));
      call.next = last;
      last = call;
    }
    if (last != null) {
      push(calls.get(0), last);
    }
  }

  /** Takes calls that are linked from the last to the first. */
  private void push(Call<?> first, Call<?> last) {
    Call<?> newest;
    do {
      newest = submitted.get();
      first.next = newest;
    } while (!submitted.compareAndSet(newest, last));
    if (newest == null) {
      try {
        threads.io().execute(drain);
      } catch (RejectedExecutionException e) {
        for (Call<?> left = submitted.getAndSet(null); left != null; left = left.next) {
          left.abandon("the client is closed");
        }
      }
    }
  }

  private void drain() {
    yielding.beforeBatch();
    Call<?> oldest = null;
    for (Call<?> call = submitted.getAndSet(null); call != null; ) {
      Call<?> older = call.next;
      call.next = oldest;
      oldest = call;
      call = older;
    }
    long now = System.nanoTime();
    while (oldest != null) {
      Call<?> call = oldest;
      oldest = call.next;
      call.next = null;
      watchDeadline(call, now);
      route(call);
    }
    wake();
  }

  void routeAll(List<Call<?>> calls) {
    calls.forEach(this::route);
    wake();
  }

  void routeLater(Call<?> call) {
    if (closed) {
      fail(call, "the client is closed");
      return;
    }
    delayed.add(call);
    later(
        Backoff.nanos(call.pauses++),
        () -> {
          if (delayed.remove(call)) {
            routeAll(List.of(call));
          }
        });
  }

  private void route(Call<?> call) {
    call.asking = false;
    if (closed) {
      fail(call, "the client is closed");
    } else if (call.pin != null && call.command.body() != null) {
      commitWatched(call, call.pin);
    } else {
      enqueue(call, call.prefersReplica ? replicaOrMaster(call) : routes.master(call.command));
    }
  }

  private Endpoint replicaOrMaster(Call<?> call) {
    Endpoint replica = routes.replica(call.command);
    Endpoint master = routes.master(call.command);
    if (!replica.equals(master)) {
      if (replica.healthyConnection() != null) {
        return replica;
      }
      replica.dial();
    }
    call.prefersReplica = false;
    return master;
  }

  /** A watch lasts only as long as its connection. Losing that is a conflict like any other. */
  private void commitWatched(Call<?> call, Pin pin) {
    Connection connection = pin.connection;
    pin.connection = null;
    if (connection != null && connection.isOpen() && pin.pool != null) {
      pin.pool.sendOn(connection, call);
    } else {
      release(call);
      call.answer(Resp.Nil.ARRAY);
    }
  }

  private void enqueue(Call<?> call, Endpoint endpoint) {
    charge(call, endpoint);
    if (endpoint.enqueue(call)) {
      woken.add(endpoint);
    }
  }

  private void wake() {
    while (!woken.isEmpty()) {
      woken.remove(woken.size() - 1).progressed();
    }
  }

  private static void charge(Call<?> call, Endpoint endpoint) {
    Endpoint before = call.charged;
    if (!endpoint.equals(before)) {
      endpoint.pending.addAndGet(call.weight);
      call.charged = endpoint;
      if (before != null) {
        before.pending.addAndGet(-call.weight);
      }
    }
  }

  /** Gives back what a call holds. Its carrier does this once, when it lets the call go. */
  void release(Call<?> call) {
    Writers.release(call);
    Endpoint endpoint = call.charged;
    if (endpoint != null) {
      endpoint.pending.addAndGet(-call.weight);
    }
  }

  void fail(Call<?> call, String reason) {
    release(call);
    call.abandon(reason);
  }

  /** Returns whether a call is to be written to this connection. If not, it has ended. */
  boolean clearToSend(Call<?> call, Connection connection) {
    if (!call.maySend(connection.deduplicates())) {
      fail(call, "the reply was lost, and it is no longer safe to ask again");
      return false;
    } else if (!call.expose()) {
      release(call);
      return false;
    }
    return true;
  }

  /** Returns whether a call whose reply was lost is to be sent again. If not, it has ended. */
  boolean survivesLoss(Call<?> call) {
    if (call.isDone() || !call.maySend(true)) {
      fail(call, "the connection broke before the reply came");
      return false;
    }
    if (call.pin != null && call.command.body() != null) {
      // The watch is gone, so it must not run now. An empty transaction under the same token
      // fetches the first result if there is one, and otherwise makes sure there never will be.
      call.pin = null;
      call.command = Command.transaction(List.of(), call.command.slot());
    }
    return true;
  }

  /** Ends a call with its reply, or sends it on if the reply is a refusal. */
  void settle(Call<?> call, Resp reply, Refusal refusal, Endpoint from) {
    if (refusal == Refusal.NONE) {
      release(call);
      call.answer(reply);
      return;
    }
    call.refused();
    call.prefersReplica = false;
    // A redirect that the map has caught up with is no news.
    boolean expected = refusal == Refusal.MOVED && !routes.master(call.command).equals(from);
    if (refusal != Refusal.ASK && refusal != Refusal.LATER && !expected) {
      refreshTopology();
    }
    boolean redirected = refusal == Refusal.MOVED || refusal == Refusal.ASK;
    Address target = redirected ? target((Resp.Err) reply, from) : null;
    boolean watched = call.pin != null && call.command.body() != null;
    if (target != null && !watched && call.redirects++ < PROMPT_REDIRECTS) {
      call.asking = refusal == Refusal.ASK;
      enqueue(call, endpoint(target));
      later(0, this::wake); // After the rest of this batch of replies.
    } else {
      call.redirects = 0; // After a pause it starts again from the map.
      routeLater(call);
    }
  }

  /** Reads {@code MOVED slot host:port}, where no host means that of the node that said it. */
  private static @Nullable Address target(Resp.Err redirect, Endpoint from) {
    String address = redirect.message().substring(redirect.message().lastIndexOf(' ') + 1);
    try {
      return Address.parse(address.matches(":\\d+") ? from.address().host() + address : address);
    } catch (IllegalArgumentException e) {
      return null; // A node that does not know the owner's address writes "?".
    }
  }

  private Endpoint endpoint(Address address) {
    return endpoints.computeIfAbsent(address, key -> new Endpoint(key, this));
  }

  /** Routes by a new topology from now on, the calls that are waiting included. */
  void install(Topology topology) {
    Topology old = routes.topology();
    if (closed || topology.equals(old)) {
      return;
    }
    Set<Address> kept = new HashSet<>();
    topology.groups().forEach(group -> kept.addAll(group.replicas()));
    kept.removeAll(masters(old)); // A deposed master's connections are not to be trusted.
    kept.addAll(masters(topology));
    List<Endpoint> leaving = new ArrayList<>(endpoints.values());
    leaving.removeIf(endpoint -> kept.contains(endpoint.address()));
    endpoints.keySet().retainAll(kept);
    routes = new Routes(topology, this::endpoint, nowhere);
    retired.addAll(leaving);
    leaving.forEach(Endpoint::retire);
    everyEndpoint().forEach(endpoint -> routeAll(endpoint.takeBacklog()));
  }

  private static Set<Address> masters(Topology topology) {
    return topology.groups().stream().map(Topology.Group::master).collect(Collectors.toSet());
  }

  private List<Endpoint> everyEndpoint() {
    List<Endpoint> all = new ArrayList<>(retired);
    all.add(nowhere);
    all.addAll(endpoints.values());
    return all;
  }

  private void tick() {
    long now = System.nanoTime();
    retired.removeIf(Endpoint::isClosed);
    delayed.forEach(call -> watchDeadline(call, now));
    everyEndpoint().forEach(endpoint -> endpoint.tick(now));
  }

  /** Sets a timer for a call only once its deadline is near, so most calls never need one. */
  void watchDeadline(Call<?> call, long now) {
    if (call.deadline - now < 2 * TICK_NANOS && !call.timed && !call.housekeeping) {
      call.timed = true;
      later(call.deadline - now, call::expire);
    }
  }

  /** Lets go of a waiting call that has timed out or been cancelled, and says whether it did. */
  boolean dropIfEnded(Call<?> call, long now) {
    if (call.isDone()) {
      release(call);
      return true;
    }
    watchDeadline(call, now);
    return false;
  }

  /** Fails every call and closes every connection. */
  void close() {
    closed = true;
    everyEndpoint().forEach(Endpoint::close);
    List<Call<?>> waiting = List.copyOf(delayed);
    delayed.clear();
    routeAll(waiting);
  }
}
