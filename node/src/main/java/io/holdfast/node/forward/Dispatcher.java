package io.holdfast.node.forward;

import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.command.Merge;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.ExactlyOnce;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.Executor.Outcome;
import io.holdfast.node.exec.Router;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.session.Session;
import io.holdfast.node.tracking.ClientTracker;
import io.holdfast.protocol.cluster.Shard;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides where each of one client's commands runs, by the command table and the map.
 *
 * <p>Commands for one slot take one path, and so keep their order. Whenever a command could take a
 * shorter path than one that is still outstanding, it waits; the answer wakes the connection.
 */
final class Dispatcher implements Router {
  private static final Outcome WAIT = Outcome.DEFERRED;

  private final Forwarder forwarder;
  private final Session session;
  private final Backlog backlog;
  private final Tunnels tunnels;

  /** What the client's INFO is waiting for, if it is. */
  private @Nullable List<InfoPoll.Question> questions;

  Dispatcher(Forwarder forwarder, Session session, Backlog backlog) {
    this.forwarder = forwarder;
    this.session = session;
    this.backlog = backlog;
    this.tunnels = new Tunnels(forwarder, session, backlog);
  }

  @Override
  public @Nullable Outcome route(Command command, Args args, Reply reply, Executor executor) {
    Routes routes = forwarder.routes();
    boolean alone = routes.homeOwnsAll() && servesHome(routes) && !command.is(Flag.PUBSUB);
    if (alone
        && session.entrance != Entrance.CLUSTER
        && backlog.isIdle()
        && !tunnels.isWatching()) {
      return null;
    }
    return choose(routes, command, args, reply, executor);
  }

  @Override
  public void broadcastTo(ClientTracker tracker, Reply reply) {
    if (session.entrance != Entrance.CLUSTER) {
      forwarder.broadcasters().add(tracker, backlog, reply.mark());
    }
  }

  private @Nullable Outcome choose(
      Routes routes, Command command, Args args, Reply reply, Executor executor) {
    if (forwarder.isStale()) {
      return Outcome.CONTENDED;
    } else if (backlog.blocksAll() || (command.is(Flag.BLOCKING) && !backlog.isIdle())) {
      return WAIT; // A pop's reply is followed to the socket, so it must not queue behind answers.
    } else if (!routes.isKnown()) {
      boolean needsMap =
          command.usesStore() || (isSubscription(command) && session.entrance == Entrance.MASTERS);
      return needsMap
          ? executor
              .refusals()
              .hold(session, command, reply, "the sentinels have not given this node a role")
          : null;
    }
    if (session.transaction != null && ExactlyOnce.isEnquiry(session, command)) {
      return enquire(routes, session.transaction, command, args, reply, executor);
    }
    boolean queued = session.transaction != null && !command.is(Flag.NOT_QUEUED);
    if (session.entrance == Entrance.CLUSTER && (queued || !isPublish(command))) {
      return Redirection.check(routes, session, command, args, reply, executor);
    } else if (queued) {
      return null;
    } else if (isSubscription(command)) {
      return subscribe(routes, command, args, reply, executor);
    } else if (!command.usesStore()) {
      tunnels.observe(command);
      return command.is(Flag.DESCRIBES_DATA) && awaitsMasters(command) ? WAIT : null;
    } else if (command.is(Flag.RUNS_QUEUE)) {
      return session.transaction == null
          ? null
          : execute(routes, session.transaction, command, args, reply, executor);
    } else if (command.is(Flag.SPLITS) && (args.count() - 1) % command.keys().step() != 0) {
      return executor.refusals().refuse(session, reply, CommandException.arity(command).text());
    } else if (command.is(Flag.WRITE) && isPlainReplica(executor)) {
      return executor.refusals().refuse(session, reply, CommandException.readOnly().text());
    }
    return place(routes, command, args, reply, executor);
  }

  private boolean awaitsMasters(Command info) {
    InfoPoll poll = forwarder.infoPoll();
    if (poll != null && questions == null) {
      questions = poll.ask(info, session.link);
    }
    if (questions != null && questions.stream().filter(InfoPoll.Question::isAwaited).count() == 0) {
      questions = null;
    }
    return questions != null;
  }

  private @Nullable Outcome place(
      Routes routes, Command command, Args args, Reply reply, Executor executor) {
    int slot = slotOf(routes, command, args);
    if (slot == KeySlot.MIXED && routes.isSharded() && !command.is(Flag.SPLITS)) {
      return executor.refusals().refuse(session, reply, KeySlot.CROSS_SLOT);
    }
    if (isPublish(command) && forwarder.outbox().isBehind()) {
      return Outcome.CONTENDED;
    }
    boolean watches = command.is(Flag.NOT_QUEUED);
    // Only a master can pass a message on to the other shards.
    boolean needsMaster =
        isPublish(command) && (routes.shards().size() > 1 || session.entrance == Entrance.CLUSTER);
    if ((needsMaster ? routes.leads() : servesHome(routes))
        && isHome(routes, slot, command, args)) {
      return backlog.blocksHome() ? WAIT : null;
    } else if (watches && session.transaction != null) {
      return executor.refusals().refuse(session, reply, "ERR WATCH inside MULTI is not allowed");
    } else if ((watches || slot == Request.EVERY_SHARD) && !backlog.isIdle()) {
      return WAIT;
    } else if (watches && !tunnels.mayWatch(slot)) {
      return executor.refusals().refuse(session, reply, KeySlot.CROSS_SLOT);
    }
    Request request = backlog.request(command, slot);
    if (watches) {
      tunnels.watch(request);
    } else if (command.is(Flag.BLOCKING)) {
      request.tunnels = tunnels;
    }
    backlog.add(request, 0, args);
    return send(routes, request, reply, executor);
  }

  private @Nullable Outcome execute(
      Routes routes,
      Session.Transaction queue,
      Command exec,
      Args args,
      Reply reply,
      Executor executor) {
    QueueSurvey survey = QueueSurvey.of(queue);
    int slot = KeySlot.merge(queue.slot(), tunnels.watchedSlot());
    boolean watchedThere = tunnels.isWatching();
    if (backlog.blocksHome() || (watchedThere && !backlog.isIdle())) {
      return WAIT;
    }
    boolean watchesHold = tunnels.endWatches(slot);
    if (queue.hasFailed() || (slot == KeySlot.NONE && !survey.usesStore)) {
      return null;
    } else if (routes.isSharded() && (slot == KeySlot.MIXED || survey.needsEveryShard)) {
      return executor.refusals().refuse(session, exec, reply, KeySlot.CROSS_SLOT);
    }
    boolean here = servesHome(routes) && isHome(routes, slot, exec, args);
    if (here ? watchedThere : queue.isWatching() || !watchesHold) {
      if (args.isWrapped() && args.isResent()) {
        return executor.refusals().refuse(session, exec, reply, "ERR the watches have been lost");
      }
      queue.end(); // The keys have changed hands, or nodes, since they were watched.
      reply.nilArray();
      return executor.refusals().passOn(session);
    } else if (here) {
      return null;
    } else if (survey.needsConnection != null) {
      String why = "ERR '" + survey.needsConnection + "' cannot join a transaction on another node";
      return executor.refusals().refuse(session, exec, reply, why);
    }
    Request request = backlog.request(exec, slot);
    request.watched = watchedThere;
    request.tunnels = watchedThere ? tunnels : null;
    request.open(session.protocol, session.db, Frames.QUIET);
    request.addWord("MULTI");
    queue.forEach((_, words) -> backlog.add(request, Frames.QUIET, words));
    queue.end();
    backlog.add(request, 0, args);
    return send(routes, request, reply, executor);
  }

  private @Nullable Outcome enquire(
      Routes routes,
      Session.Transaction queue,
      Command exec,
      Args args,
      Reply reply,
      Executor executor) {
    if (!backlog.isIdle()) {
      return WAIT;
    }
    tunnels.endWatches(KeySlot.NONE);
    if (routes.homeOwnsAll() && servesHome(routes)) {
      return null;
    }
    Request request = backlog.request(exec, Request.EVERY_SHARD);
    request.queueFailed = queue.hasFailed();
    request.open(session.protocol, session.db, Frames.QUIET);
    request.addWord("MULTI");
    queue.end();
    backlog.add(request, 0, args);
    return send(routes, request, reply, executor);
  }

  /** Runs here in any case, which keeps the client's subscriptions and makes the reply. */
  private @Nullable Outcome subscribe(
      Routes routes, Command command, Args args, Reply reply, Executor executor) {
    int slot = KeySlot.of(command, args);
    if (command.is(Flag.UNSUBSCRIBES)) {
      tunnels.unsubscribe(command, args);
    } else if (slot == KeySlot.MIXED && routes.isSharded()) {
      return executor.refusals().refuse(session, reply, KeySlot.CROSS_SLOT);
    } else if (tunnels.listensElsewhere(slot)) {
      if (!backlog.isIdle()) {
        return WAIT;
      }
      Request request = tunnels.subscription(backlog.request(command, slot));
      backlog.add(request, 0, args);
      backlog.send(request, reply.mark());
    }
    return null;
  }

  private Outcome send(Routes routes, Request request, Reply reply, Executor executor) {
    Shard home = routes.home();
    if (request.slot == KeySlot.NONE && home != null) {
      request.shard = home.name();
    }
    backlog.send(request, reply.mark());
    return executor.refusals().passOn(session);
  }

  /** Whether this node runs the client's commands for its own shard. */
  private boolean servesHome(Routes routes) {
    return routes.leads() || session.entrance == Entrance.PLAIN;
  }

  private boolean isPlainReplica(Executor executor) {
    return session.entrance == Entrance.PLAIN
        && executor.engine().admission().servingState().mode() == ServingState.Mode.REPLICA;
  }

  private int slotOf(Routes routes, Command command, Args args) {
    if (spansShards(routes, command)) {
      return Request.EVERY_SHARD;
    }
    int slot = KeySlot.of(command, args);
    Shard home = routes.home();
    // A script that names no key runs at home, unless that has no slots: SCRIPT LOAD passed it by.
    // The same goes for a read of what follows slots, such as FUNCTION LIST.
    boolean stranded =
        slot == KeySlot.NONE
            && command.is(Flag.WHOLE_STORE)
            && (command.keys().any() || command.is(Flag.FOLLOWS_SLOTS))
            && home != null
            && home.slots().isEmpty();
    return stranded ? 0 : slot;
  }

  private boolean spansShards(Routes routes, Command command) {
    return command.is(Flag.EVERY_SHARD)
        && !(routes.homeOwnsAll() && servesHome(routes))
        && !(session.options.knowsShards
            && routes.home() != null
            && command.merge() == Merge.CURSOR);
  }

  private static boolean isSubscription(Command command) {
    return command.is(Flag.PUBSUB) && command.is(Flag.WHILE_SUBSCRIBED);
  }

  private static boolean isPublish(Command command) {
    return command.is(Flag.PUBSUB) && command.is(Flag.MAY_REPLICATE) && !command.keys().any();
  }

  private static boolean isHome(Routes routes, int slot, Command command, Args args) {
    if (slot != KeySlot.MIXED) {
      return slot >= 0
          ? routes.isHome(routes.ownerOf(slot))
          : slot == KeySlot.NONE && routes.home() != null;
    } else if (!routes.isSharded()) {
      return routes.homeOwnsAll();
    }
    for (int i = command.keys().next(args, 0); i != 0; i = command.keys().next(args, i)) {
      if (!routes.isHome(routes.ownerOf(KeySlot.of(args.address(i), args.length(i))))) {
        return false;
      }
    }
    return true;
  }
}
