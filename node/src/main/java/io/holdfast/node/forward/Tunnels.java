package io.holdfast.node.forward;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.pubsub.Subscriptions;
import io.holdfast.node.forward.Request.State;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.session.Push;
import io.holdfast.node.session.Session;
import io.holdfast.protocol.Slots;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The pipes that one client has to itself, for what would stop a shared pipe or leave state on it:
 * blocking, watching and subscribing.
 *
 * <p>That state goes with a lost link. Subscriptions are made again. Watches cannot be, so the next
 * EXEC answers nil, as it does when a key has changed.
 */
final class Tunnels implements Session.State {

  private final Forwarder forwarder;
  private final Session session;
  private final Backlog backlog;
  private final Map<String, Pipe> pipes = new HashMap<>(0);

  private int watchedSlot = KeySlot.NONE;

  /** Where the watches are; null if they have been lost. */
  private @Nullable String watchedShard;

  /** Where a proxy listens to channels and patterns. Every shard has every message. */
  private @Nullable String channelShard;

  private boolean windingUp;

  Tunnels(Forwarder forwarder, Session session, Backlog backlog) {
    this.forwarder = forwarder;
    this.session = session;
    this.backlog = backlog;
  }

  Pipe to(String shard) {
    Pipe pipe = pipes.get(shard);
    if (pipe == null) {
      if (session.listening.subscriptions() == 0) {
        closeAllBut(watchedShard);
      }
      session.state(Tunnels.class, () -> this);
      pipe = new Pipe(forwarder, shard, this);
      pipes.put(shard, pipe);
    }
    return pipe;
  }

  void forget(Pipe pipe) {
    pipes.remove(pipe.shard(), pipe);
  }

  boolean isWatching() {
    return watchedSlot != KeySlot.NONE;
  }

  int watchedSlot() {
    return watchedSlot;
  }

  boolean mayWatch(int slot) {
    return !forwarder.routes().isSharded() || KeySlot.merge(watchedSlot, slot) != KeySlot.MIXED;
  }

  /** Prepares a WATCH. The first of a transaction clears what earlier ones left at the owner. */
  void watch(Request request) {
    request.tunnels = this;
    if (!isWatching()) {
      watchedShard = shardOf(request.slot);
      request.open(session.protocol, session.db, Frames.QUIET);
      request.addWord("UNWATCH");
    } else if (!shardOf(request.slot).equals(watchedShard)) {
      watchedShard = null;
    }
    watchedSlot = KeySlot.merge(watchedSlot, request.slot);
  }

  /** Notes a command that runs here and may end the watches. */
  void observe(Command command) {
    boolean lacksItsMulti = command.is(Flag.NOT_QUEUED) && session.transaction == null;
    if (command.is(Flag.UNWATCHES) && !lacksItsMulti) {
      watchedSlot = KeySlot.NONE;
    }
  }

  /** Returns whether the watches, if there are any, still stand at this slot's master. */
  boolean endWatches(int slot) {
    boolean stand = !isWatching() || shardOf(slot).equals(watchedShard);
    watchedSlot = KeySlot.NONE;
    return stand;
  }

  /** Whether this node does not hear a shard channel of this slot, or plain channels for none. */
  boolean listensElsewhere(int slot) {
    Routes routes = forwarder.routes();
    return slot == KeySlot.NONE
        ? routes.home() == null
        : !routes.isHome(routes.ownerOf(Math.max(0, slot)));
  }

  Request subscription(Request request) {
    request.tunnels = this;
    request.silent = true;
    if (request.slot == KeySlot.NONE) {
      if (channelShard == null || forwarder.routes().shard(channelShard) == null) {
        channelShard = shardOf(0);
      }
      request.shard = channelShard;
    }
    return request;
  }

  void unsubscribe(Command command, Args args) {
    for (String shard : List.copyOf(pipes.keySet())) {
      Request request = forwarder.request(command);
      request.tunnels = this;
      request.shard = shard;
      backlog.add(request, 0, args);
      forwarder.send(request);
    }
  }

  void pushed(long message, int length) {
    if (session.listening.subscriptions() > 0) {
      session.link.push(new Push(Mem.toBytes(message, length), 0));
    }
  }

  void windUp() {
    windingUp = true;
    pipes.values().forEach(Pipe::windUp);
  }

  /** A blocking command's reply has been sent. The pipes that did not carry it await nothing. */
  void confirm() {
    pipes.values().forEach(Pipe::confirm);
  }

  void broken() {
    watchedShard = null;
  }

  /** Returns true, or else ends a request whose link was lost. */
  boolean maySendAgain(Request request) {
    if (request.client == null) {
      forwarder.release(request); // What it did for the subscriptions, restore does.
    } else if (request.isInDoubt() && request.watched) {
      forwarder.finish(request, State.LOST);
    } else if (request.watched) {
      request.bytes.truncate(0);
      Reply nil = new Reply(request.bytes);
      nil.useProtocol(session.protocol);
      nil.nilArray();
      forwarder.finish(request, State.ANSWERED);
    } else if (windingUp && request.command().is(Flag.BLOCKING)) {
      forwarder.finish(request, State.LOST);
    } else {
      return true;
    }
    return false;
  }

  /** Subscribes again after a lost link. Where one still stands, that does no harm. */
  void restore() {
    Subscriptions.forEach(
        session,
        (verb, name) -> {
          Command command = forwarder.worker().engine().table().named(verb).orElseThrow();
          byte[] key = name.getBytes(StandardCharsets.ISO_8859_1);
          int slot = command.keys().any() ? Slots.of(key) : KeySlot.NONE;
          if (listensElsewhere(slot)) {
            Request request = forwarder.request(command);
            request.slot = slot;
            subscription(request).open(session.protocol, session.db, 0);
            request.addWord(verb);
            request.addWord(name);
            forwarder.send(request);
          }
        });
  }

  @Override
  public void discard() {
    watchedSlot = KeySlot.NONE;
    closeAllBut(null);
  }

  private void closeAllBut(@Nullable String kept) {
    for (Pipe pipe : List.copyOf(pipes.values())) {
      if (!pipe.shard().equals(kept)) {
        pipe.close();
      }
    }
  }

  private String shardOf(int slot) {
    return forwarder.routes().ownerOf(Math.max(0, slot)).name();
  }
}
