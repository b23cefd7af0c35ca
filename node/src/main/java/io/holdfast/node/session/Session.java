package io.holdfast.node.session;

import io.holdfast.node.acl.Denial;
import io.holdfast.node.acl.User;
import io.holdfast.node.acl.Users;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.RoomMaker;
import io.holdfast.node.exec.SlotTable;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.store.Locks;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the node remembers about one client. Only that client's thread changes it; other threads may
 * read it for CLIENT LIST, and may use its {@link Link}.
 */
public final class Session {
  /** The connection, as commands see it. Any thread may call these. */
  public interface Link {
    /** For a session that replays the log. */
    Link NOBODY = new NoLink();

    /** Sends a message out of turn. */
    void push(Push message);

    /** Moves the unsent pushes here and returns their offset. For the client's own thread only. */
    long takePushes(Buffer replies);

    /** Follows the reply of the command that is running. For the client's own thread only. */
    void afterReply(Receipt receipt);

    /** Whether any such reply has yet to be sent. For the client's own thread only. */
    boolean awaitsReceipts();

    /** Runs the sleeping command again, if there is one. */
    void wake();

    /** Closes the connection, after the replies already made. */
    void close();

    String remoteAddress();

    String localAddress();

    /** Requests not yet run. */
    long inputBytes();

    /** Replies not yet sent. */
    long outputBytes();
  }

  /** Something that a family of commands keeps for each client. */
  public interface State {
    /** The client has gone, or sent RESET. */
    void discard();
  }

  /** The commands queued since MULTI. */
  public interface Transaction {
    void queue(Command command, Args args);

    /** How many commands are queued. */
    int size();

    /** A command was refused instead of queued. */
    void fail();

    boolean hasFailed();

    /** Whether any key is watched on this node. */
    boolean isWatching();

    /** The slot of the queued and the watched keys, as {@link KeySlot} gives it. */
    int slot();

    /** Shows each queued command in turn. */
    void forEach(BiConsumer<Command, Args> visitor);

    void wantLocks(Locks locks);

    /** Leaves MULTI, and forgets the queue and the watched keys. */
    void end();
  }

  /** Finds the node for each of a client's commands. */
  public interface Router {
    /** Sends the command or its client elsewhere, or returns null if it is to run here. */
    Executor.@Nullable Outcome route(Command command, Args args, Reply reply, Executor executor);
  }

  /** What a sleeping command is waiting for. */
  public interface Wait {
    /** The command has ended, or its client has gone. */
    void end();

    /** The command cannot run for now, and nobody should wait behind it. */
    default void stepAside() {}
  }

  public final long id;
  public final Link link;
  public final long createdAt;

  public Entrance entrance = Entrance.PLAIN;

  /** Null on a node that stands alone. */
  public @Nullable Router router;

  /** Gives up the room that a write has made so far. See {@link RoomMaker}. */
  public @Nullable Runnable claim;

  /** The client knows the shards, and scans each by itself. */
  public boolean knowsShards;

  /** On a link: the {@link SlotTable#stamp} that its sender's map gives this shard. */
  public int expectedSlots;

  /** The client of the cluster port has sent READONLY. */
  public boolean readsFromReplica;

  public int db;
  public int protocol = 2;
  public boolean authenticated;

  /** Null for the default user. */
  public @Nullable User user;

  public String name = "";
  public String libraryName = "";
  public String libraryVersion = "";
  public boolean noTouch;
  public boolean noEvict;
  public boolean monitoring;

  /** Whether it may run the commands flagged {@link Flag#MEMCACHED}. */
  public boolean memcached;

  /** Of all three kinds. */
  public int subscriptions;

  public int patternSubscriptions;
  public int shardSubscriptions;
  public @Nullable Transaction transaction;
  public @Nullable Command lastCommand;
  public long lastActiveAt;

  /** CLIENT REPLY: how many of the coming replies to drop, counting the current command's. */
  public long repliesToSkip;

  /** No more requests are to be run: the connection closes after the replies so far. */
  public boolean quitting;

  public @Nullable Wait wait;

  /** On the {@code System.nanoTime} clock; 0 for never. */
  public volatile long waitsUntil;

  public volatile boolean failsOnTimeout;

  /** The command in hand is a resend whose record has not been looked for: it may have run. */
  public boolean inDoubt;

  /** Since when the node has been unable to serve this client; 0 if it is able. */
  public long heldSince;

  private final Map<Class<?>, State> states = new HashMap<>(0);

  public Session(long id, Link link, long now) {
    this.id = id;
    this.link = link;
    this.createdAt = now;
    this.lastActiveAt = now;
  }

  public <T extends State> T state(Class<T> kind, Supplier<T> initial) {
    return kind.cast(states.computeIfAbsent(kind, _ -> initial.get()));
  }

  public <T extends State> @Nullable T stateIfAny(Class<T> kind) {
    return kind.cast(states.get(kind));
  }

  public String userName() {
    User known = user;
    return known == null ? Users.DEFAULT : known.name();
  }

  /** Returns null if the session's user may run the command. */
  public @Nullable Denial denial(Command command, Args args) {
    User known = user;
    return known == null ? null : known.check(command, args);
  }

  public boolean isSleeping() {
    return wait != null;
  }

  /** For the client's own thread, when it will not run a sleeping command that is woken. */
  public void stepAside() {
    if (wait != null) {
      wait.stepAside();
    }
  }

  public long waitsUntil() {
    return waitsUntil;
  }

  /** Makes the sleeping command time out now, or else fail. Any thread may call this. */
  public void interrupt(boolean asError) {
    failsOnTimeout = asError;
    waitsUntil = System.nanoTime();
    link.wake();
  }

  /** Drops the transaction, the wait and every family's state. */
  public void discardStates() {
    endWait();
    transaction = null;
    states.values().forEach(State::discard);
    states.clear();
  }

  public void dropClaim() {
    if (claim != null) {
      claim.run();
      claim = null;
    }
  }

  public void endWait() {
    dropClaim();
    if (wait != null) {
      wait.end();
      wait = null;
      waitsUntil = 0;
    }
  }
}
