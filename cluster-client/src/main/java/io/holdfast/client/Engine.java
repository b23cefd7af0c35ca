package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What all the views of one client share, and the callers' way in to the I/O thread. */
final class Engine {
  /** How much memory the asynchronous calls waiting on one node may hold. */
  private static final long MAX_PENDING_BYTES = 32 << 20;

  private static final int CALL_OVERHEAD_BYTES = 320;

  final Threads threads = new Threads();
  final Events events = new Events();
  final Router router;
  final Subscriptions subscriptions;

  /** The keys that some caller of this client is loading or waiting for. */
  final ConcurrentMap<String, CompletableFuture<Boolean>> loads = new ConcurrentHashMap<>();

  private final Discovery discovery;
  private final AtomicBoolean closed = new AtomicBoolean();

  private volatile @Nullable NearCache nearCache;

  private Engine(Settings settings) {
    Signals signals = new Signals();
    router = new Router(settings, threads, signals::requestRefresh);
    subscriptions = new Subscriptions(router, threads);
    discovery = new Discovery(settings, router, threads::onIoThread, signals, events);
  }

  static Engine start(Settings settings) {
    Engine engine = new Engine(settings);
    try {
      engine.discovery.start();
      return engine;
    } catch (RuntimeException e) {
      engine.close();
      throw e;
    }
  }

  <T extends @Nullable Object> Call<T> newCall(
      Command command, Function<Resp, T> reader, long timeoutNanos, boolean replicaReads) {
    checkOpen();
    Call<T> call = new Call<>(command, reader, System.nanoTime(), timeoutNanos);
    call.prefersReplica = replicaReads && !command.isWrite() && command.waitNanos() == 0;
    return call;
  }

  /** Returns the client's one near cache, at this size. */
  synchronized NearCache nearCache(long maxBytes) {
    NearCache cache = nearCache;
    if (cache == null) {
      cache = new NearCache(router, threads, maxBytes);
      nearCache = cache;
    }
    cache.resize(maxBytes);
    return cache;
  }

  /** Starts a call whose caller does not wait for it. It fails if its node is full. */
  void startAsync(Call<?> call) {
    NearCache cache = nearCache;
    if (cache != null && call.command.isWrite() && call.command.waitNanos() == 0) {
      cache.writes.add(call);
    }
    start(call, true);
  }

  /** Runs a call and waits for it. Such calls need no limit: there is at most one a thread. */
  <T extends @Nullable Object> T runBlocking(Call<T> call) {
    threads.checkMayBlock();
    call.awaited = true;
    boolean plain = !call.prefersReplica && call.command.stride() == 0 && call.pin == null;
    Endpoint master = router.routes().master(call.command);
    if (!plain || !master.direct.carry(call)) {
      start(call, false);
      if (master.pending.get() >= Yielding.CROWD) {
        router.yielding.briefly(call, call.createdAt);
      }
    }
    return call.await();
  }

  /** Starts a call, in parts if its keys are spread. A limited one fails if its node is full. */
  void start(Call<?> call, boolean limited) {
    Routes routes = router.routes();
    if (isSplit(call, routes)) {
      List<Call<Resp>> parts = Split.of(call, routes);
      parts.forEach(part -> submit(part, routes, limited));
    } else {
      submit(call, routes, limited);
    }
  }

  /** Starts a pipeline's calls, which the I/O thread then finds all at once. */
  void startAll(List<Call<?>> calls) {
    Routes routes = router.routes();
    List<Call<?>> whole = new ArrayList<>(calls.size());
    for (Call<?> call : calls) {
      if (isSplit(call, routes)) {
        whole.addAll(Split.of(call, routes));
      } else {
        whole.add(call);
      }
    }
    int thread = System.identityHashCode(Thread.currentThread());
    whole.forEach(call -> call.thread = thread);
    router.submitAll(whole, routes);
  }

  private static boolean isSplit(Call<?> call, Routes routes) {
    return call.command.stride() > 0 && routes.topology().kind() != Topology.Kind.SINGLE;
  }

  private void submit(Call<?> call, Routes routes, boolean limited) {
    Endpoint endpoint = routes.master(call.command);
    if (limited) {
      if (endpoint.pending.get() >= MAX_PENDING_BYTES) {
        call.abandon((MAX_PENDING_BYTES >> 20) + " MB of calls are waiting for " + endpoint);
        return;
      }
      call.weight = CALL_OVERHEAD_BYTES + call.command.byteCount();
    }
    call.thread = System.identityHashCode(Thread.currentThread());
    router.submit(call, endpoint);
  }

  private void checkOpen() {
    if (closed.get()) {
      throw new IllegalStateException("the client is closed");
    }
  }

  void close() {
    if (closed.compareAndSet(false, true)) {
      discovery.close();
      events.close();
      threads.close(
          () -> {
            NearCache cache = nearCache;
            if (cache != null) {
              cache.close();
            }
            subscriptions.close();
            router.close();
          });
    }
  }
}
