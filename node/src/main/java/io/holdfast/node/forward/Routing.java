package io.holdfast.node.forward;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Batch;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.Router;
import io.holdfast.node.server.ForwardedRequests;
import io.holdfast.node.server.Input;
import io.holdfast.node.server.Protocol;
import io.holdfast.node.server.Worker;
import io.holdfast.node.server.Workers;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.session.Session;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import io.holdfast.protocol.link.LinkRequest;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * How a node's, or a proxy's, requests find their shard.
 *
 * <p>A client's {@link Dispatcher} chooses a node by the map. A command for another node is copied
 * into a {@link Request}, which joins the client's {@link Backlog} and its worker's {@link Pipe} to
 * that shard. The master there serves the pipe as it would any client, through {@link
 * OwnerProtocol}, so locks, the log and held replies all apply.
 */
public final class Routing implements AutoCloseable {
  static final String PURPOSE = "forward";

  /** What a pipe's dialer expects to find, since an address may have passed to another node. */
  record Opening(int version, String clusterId, String node) {}

  private final Workers workers;
  private final Engine engine;
  private final Map<Thread, Forwarder> forwarders = new HashMap<>();
  private volatile Routes routes;
  private volatile @Nullable Dialect foreign;

  /** {@code self} is the node's id. Call this before any port is open. */
  public Routing(Workers workers, LinkDialer dialer, String self) {
    this.workers = workers;
    this.engine = workers.all().getFirst().engine();
    this.routes = new Routes(ClusterMap.EMPTY, self);
    for (Worker worker : workers.all()) {
      Forwarder forwarder = new Forwarder(this, worker, dialer);
      forwarders.put(worker.thread(), forwarder);
      worker.add(forwarder);
    }
    engine.table().add(Join.FAMILY);
    engine.table().add(RelayedTrackers.FAMILY);
    engine.publishing().setRelay(this::relay);
    engine
        .info()
        .count(
            "forwarded_requests",
            () -> forwarders.values().stream().mapToLong(Forwarder::forwarded).sum());
    engine
        .info()
        .count(
            "dropped_relayed_messages",
            () -> forwarders.values().stream().mapToLong(f -> f.outbox().dropped()).sum());
  }

  public Routes routes() {
    return routes;
  }

  /** Takes the newest map, from one thread. It costs nothing if that is the map it has. */
  public void follow(ClusterMap map) {
    ClusterMap known = routes.map();
    if (map.version() != known.version() || !map.clusterId().equals(known.clusterId())) {
      routes = new Routes(map, routes.self());
      engine.sessions().wakeSleepers();
      workers.servingStateChanged();
    }
  }

  /** Makes INFO describe the data of every shard, as a proxy's does. Call it before serving. */
  public void describeCluster() {
    ClusterInfo cluster = new ClusterInfo(this::routes);
    cluster.addTo(engine.info());
    forwarders.values().forEach(forwarder -> forwarder.pollFor(cluster));
  }

  /** Serves the pipes of other nodes and of proxies. */
  public void admitPipes(LinkAcceptor acceptor) {
    acceptor.serve(PURPOSE, this::admit);
  }

  /** Lets this node run what the memcached port of any node forwards to it. */
  public void speak(Dialect dialect) {
    foreign = dialect;
  }

  /** Makes a RESP client's commands go where its entrance says. */
  public Protocol route(Protocol protocol, Entrance entrance) {
    return new Routed(protocol, entrance, false);
  }

  /** Makes every command of the front end that {@link #speak} describes go to its master. */
  public Protocol toMasters(Protocol protocol) {
    return new Routed(protocol, Entrance.MASTERS, true);
  }

  Dialect foreign() {
    return Objects.requireNonNull(foreign);
  }

  /** Call this once the workers have stopped. */
  @Override
  public void close() {
    forwarders.values().forEach(Forwarder::close);
  }

  private @Nullable LongConsumer relay(Args publish) {
    return routes.shards().size() > 1 ? forwarder().outbox().prepare(publish) : null;
  }

  private void admit(LinkRequest request) {
    Opening opening = request.opening(Opening.class);
    if (!opening.equals(new Opening(Frames.VERSION, routes.map().clusterId(), routes.self()))) {
      request.refuse("it is not that node of that cluster, or is of another version");
      return;
    }
    forwarder().worker().adopt(request.channel(), new OwnerProtocol(this), true);
    request.accept(Frames.VERSION);
  }

  private Forwarder forwarder() {
    return Objects.requireNonNull(forwarders.get(Thread.currentThread()));
  }

  private final class Routed implements Protocol {
    private final Protocol protocol;
    private final Entrance entrance;
    private final boolean isForeign;
    private @Nullable Router router;

    Routed(Protocol protocol, Entrance entrance, boolean isForeign) {
      this.protocol = protocol;
      this.entrance = entrance;
      this.isForeign = isForeign;
    }

    @Override
    public Executor.Outcome serve(Session session, Input input, Executor executor) {
      return protocol.serve(session, input, executor);
    }

    @Override
    public @Nullable Parsed parseAhead(Session session, Input input, Batch batch) {
      return protocol.parseAhead(session, input, batch);
    }

    @Override
    public void writeLastError(String why, Reply reply) {
      protocol.writeLastError(why, reply);
    }

    @Override
    public ForwardedRequests open(Session session, Worker worker, Runnable resume) {
      Backlog backlog = new Backlog(forwarder(), session, isForeign ? foreign() : null, resume);
      session.entrance = entrance;
      router = new Dispatcher(forwarder(), session, backlog);
      return backlog;
    }

    @Override
    public @Nullable Router router() {
      return router;
    }
  }
}
