package io.holdfast.node.session;

import io.holdfast.node.acl.Denial;
import io.holdfast.node.acl.User;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.KeySlot;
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
    long movePushesTo(Buffer replies);

    /** Follows the reply of the command that is running. For the client's own thread only. */
    void afterReply(Receipt receipt);

    /** Whether any such reply has yet to be sent. For the client's own thread only. */
    boolean awaitsReceipts();

    /** Runs the sleeping command again, if there is one. */
    void wake();

    /** Closes the connection, after the replies already made. */
    void close();

    String remoteAddress();

    /** Both are {@code host:port}, or for a Unix socket its absolute path and {@code :0}. */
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

    /** Whether any queued command can add to the log. */
    boolean mayWrite();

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

  /** What a sleeping command is waiting for. */
  public interface Wait {
    /** The command has ended, or its client has gone. */
    void end();

    /** The command cannot run for now, and nobody should wait behind it. */
    default void stepAside() {}
  }

  public final long id;
  public final Link link;
  public final Login login;
  public final ClientInfo info;
  public final ClientOptions options = new ClientOptions();
  public final Listening listening = new Listening();
  public final CurrentCommand current;

  public Entrance entrance = Entrance.PLAIN;
  public int db;
  public int protocol = 2;
  public @Nullable Transaction transaction;

  /** Null unless the client caches what it reads. On a link, that of the frame that is running. */
  public @Nullable Tracker tracker;

  /** No more requests are to be run: the connection closes after the replies so far. */
  public boolean quitting;

  private final Map<Class<?>, State> states = new HashMap<>(0);

  public Session(long id, Link link, long now) {
    this.id = id;
    this.link = link;
    this.login = new Login(link);
    this.info = new ClientInfo(now);
    this.current = new CurrentCommand(link);
  }

  /** Returns null if the user may run the command. */
  public @Nullable Denial denial(Command command, Args args) {
    User user = login.user();
    return user == null ? null : user.check(command, args, db);
  }

  public <T extends State> T state(Class<T> kind, Supplier<T> initial) {
    return kind.cast(states.computeIfAbsent(kind, _ -> initial.get()));
  }

  public <T extends State> @Nullable T stateIfAny(Class<T> kind) {
    return kind.cast(states.get(kind));
  }

  /** Drops the transaction, the wait and every family's state. */
  public void discardStates() {
    current.end();
    transaction = null;
    states.values().forEach(State::discard);
    states.clear();
  }
}
