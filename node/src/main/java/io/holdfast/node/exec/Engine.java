package io.holdfast.node.exec;

import io.holdfast.node.acl.Users;
import io.holdfast.node.cluster.CommitPoint;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.command.CommandTable;
import io.holdfast.node.config.Parameters;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.session.Session;
import io.holdfast.node.state.Clock;
import io.holdfast.node.state.DelayedFlush;
import io.holdfast.node.state.ReplicatedState;
import io.holdfast.node.state.ReplyRecords;
import io.holdfast.node.state.TokenCounter;
import io.holdfast.node.stats.InfoSections;
import io.holdfast.node.stats.Statistics;
import io.holdfast.node.store.Store;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What all of a node's threads share to run commands. */
public final class Engine {

  private final Store store;
  private final Clock clock;
  private final @Nullable ReplicationLog log;
  private final ReplyRecords replyRecords = new ReplyRecords(System::nanoTime);
  private final DelayedFlush delayedFlush = new DelayedFlush();
  private final TokenCounter tokens = new TokenCounter();
  private final PopsInDoubt popsInDoubt = new PopsInDoubt();
  private final PopSettler popSettler = new PopSettler(this, popsInDoubt);
  private final CommandTable table = new CommandTable();
  private final InfoSections info = new InfoSections();
  private final Users users = new Users(this);
  private final Parameters parameters = new Parameters();
  private final Map<Long, Session> sessions = new ConcurrentHashMap<>();
  private final AtomicLong sessionIds = new AtomicLong();
  private final List<Executor> executors = new CopyOnWriteArrayList<>();
  private final List<ReplicatedState> replicated = new CopyOnWriteArrayList<>();
  private final AtomicInteger snapshotsBehind = new AtomicInteger();

  private final Statistics statistics = new Statistics(this);
  private final WaitingLines waitingLines = new WaitingLines(this);
  private final List<Runnable> slotListeners = new CopyOnWriteArrayList<>();
  private volatile ServingState servingState = ServingState.SHUT;
  private volatile SlotTable slots = SlotTable.WHOLE;
  private volatile @Nullable Relay relay;
  private volatile @Nullable CommitPoint commits;
  private volatile KeyObserver[] observers = {};
  private volatile @Nullable Notifier notifier;
  private volatile @Nullable String busyError;
  private volatile @Nullable LogTap tap;
  private volatile FailedWrite.@Nullable Encoder valueEncoder;

  /** A node that stands alone has no log. */
  public Engine(Store store, Clock clock, @Nullable ReplicationLog log) {
    this.store = store;
    this.clock = clock;
    this.log = log;
    replicated.add(replyRecords);
    replicated.add(delayedFlush);
    replicated.add(tokens);
    replicated.add(popsInDoubt);
  }

  public Store store() {
    return store;
  }

  public Clock clock() {
    return clock;
  }

  public @Nullable ReplicationLog log() {
    return log;
  }

  public CommandTable table() {
    return table;
  }

  public InfoSections info() {
    return info;
  }

  public Users users() {
    return users;
  }

  public Parameters parameters() {
    return parameters;
  }

  public Statistics statistics() {
    return statistics;
  }

  public ReplyRecords replyRecords() {
    return replyRecords;
  }

  public DelayedFlush delayedFlush() {
    return delayedFlush;
  }

  public TokenCounter tokens() {
    return tokens;
  }

  public PopsInDoubt popsInDoubt() {
    return popsInDoubt;
  }

  public PopSettler popSettler() {
    return popSettler;
  }

  public ServingState servingState() {
    return servingState;
  }

  public void setServingState(ServingState servingState) {
    this.servingState = servingState;
  }

  /** Read it under the command's locks. */
  public SlotTable slots() {
    return slots;
  }

  /** The caller holds every partition. */
  public void setSlots(SlotTable table) {
    slots = table;
    slotListeners.forEach(Runnable::run);
  }

  /** Runs the listener after each change to {@link #slots}, with every partition held. */
  public void onSlotsChange(Runnable listener) {
    slotListeners.add(listener);
  }

  /** Makes blocked clients look again, since their keys may now be another node's. */
  public void wakeSleepers() {
    sessions().stream().filter(Session::isSleeping).forEach(session -> session.link.wake());
  }

  public @Nullable Relay relay() {
    return relay;
  }

  public void setRelay(Relay relay) {
    this.relay = relay;
  }

  /** The caller holds every partition. */
  public void setTap(@Nullable LogTap tap) {
    this.tap = tap;
  }

  @Nullable LogTap tap() {
    return tap;
  }

  public void encodeValuesWith(FailedWrite.Encoder encoder) {
    valueEncoder = encoder;
  }

  FailedWrite.@Nullable Encoder valueEncoder() {
    return valueEncoder;
  }

  /** Sets what replies wait for: a master's tracker, or nothing. */
  public void holdRepliesFor(@Nullable CommitPoint commits) {
    this.commits = commits;
  }

  /** Replies that saw nothing past this offset may leave. */
  public long committed() {
    CommitPoint tracker = commits;
    // A reply that saw nothing, such as PING's, need not wait for a replica's first word.
    return tracker == null ? Long.MAX_VALUE : Math.max(0, tracker.committed());
  }

  /** Whether writers must pause, for replicas or snapshots to catch up. */
  public boolean isBehind() {
    return snapshotsBehind.get() > 0 || (log != null && log.isBehind());
  }

  /** One snapshot has fallen behind the writers, or has caught up again. */
  public void snapshotIsBehind(boolean behind) {
    snapshotsBehind.addAndGet(behind ? 1 : -1);
  }

  public void replicate(ReplicatedState state) {
    replicated.add(state);
  }

  public List<ReplicatedState> replicated() {
    return replicated;
  }

  /** While there is one, this error answers every command but those that {@code ALLOW_BUSY}. */
  public void setBusyError(@Nullable String error) {
    busyError = error;
  }

  @Nullable String busyError() {
    return busyError;
  }

  public synchronized void observe(KeyObserver observer) {
    observers =
        Stream.concat(Arrays.stream(observers), Stream.of(observer)).toArray(KeyObserver[]::new);
  }

  public synchronized void stopObserving(KeyObserver observer) {
    observers =
        Arrays.stream(observers)
            .filter(other -> !other.equals(observer))
            .toArray(KeyObserver[]::new);
  }

  public WaitingLines waitingLines() {
    return waitingLines;
  }

  /** Tells observers that every key may have changed. */
  public void changedAll() {
    for (KeyObserver observer : observers) {
      for (int db = 0; db < Store.DATABASES; db++) {
        observer.changedAll(db);
      }
    }
  }

  KeyObserver[] observers() {
    return observers;
  }

  /** Null while keyspace notifications are off. */
  public void setNotifier(@Nullable Notifier notifier) {
    this.notifier = notifier;
  }

  @Nullable Notifier notifier() {
    return notifier;
  }

  public Session openSession(Session.Link link) {
    Session session = new Session(sessionIds.incrementAndGet(), link, clock.millis());
    sessions.put(session.id, session);
    return session;
  }

  public void closeSession(Session session) {
    sessions.remove(session.id);
    session.discardStates();
  }

  public Collection<Session> sessions() {
    return sessions.values();
  }

  public long sessionsEver() {
    return sessionIds.get();
  }

  void register(Executor executor) {
    executors.add(executor);
  }

  public List<Executor> executors() {
    return List.copyOf(executors);
  }

  /** Adds up a count that each thread keeps for itself. */
  public long total(ToLongFunction<Executor> count) {
    return executors.stream().mapToLong(count).sum();
  }
}
