package io.holdfast.node.exec;

import io.holdfast.node.acl.Users;
import io.holdfast.node.command.CommandTable;
import io.holdfast.node.config.Parameters;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.session.Sessions;
import io.holdfast.node.state.Clock;
import io.holdfast.node.stats.InfoSections;
import io.holdfast.node.stats.Statistics;
import io.holdfast.node.store.Store;
import io.holdfast.node.tracking.Tracking;
import org.jspecify.annotations.Nullable;

/** The parts that all of a node's threads share to run commands. */
public final class Engine {
  private final Store store;
  private final Clock clock;
  private final ReplicationLog log;
  private final CommandTable table = new CommandTable();
  private final Sessions sessions = new Sessions();
  private final Users users = new Users(table, sessions::disconnect);
  private final Parameters parameters = new Parameters();
  private final InfoSections info = new InfoSections();
  private final Statistics statistics;
  private final Executors executors = new Executors();
  private final Admission admission = new Admission();
  private final Tracking tracking;
  private final KeyEvents keyEvents;
  private final Publishing publishing = new Publishing();
  private final ShardState shardState = new ShardState(this);
  private final LogTaps taps = new LogTaps();

  private volatile FailedWrite.@Nullable Encoder valueEncoder;

  public Engine(Store store, Clock clock, ReplicationLog log) {
    this.store = store;
    this.clock = clock;
    this.log = log;
    this.statistics = new Statistics(table, () -> store.policy().isLfu());
    this.tracking = new Tracking(store);
    this.keyEvents = new KeyEvents(tracking);
  }

  public Store store() {
    return store;
  }

  public Clock clock() {
    return clock;
  }

  public ReplicationLog log() {
    return log;
  }

  public CommandTable table() {
    return table;
  }

  public Users users() {
    return users;
  }

  public Parameters parameters() {
    return parameters;
  }

  public InfoSections info() {
    return info;
  }

  public Statistics statistics() {
    return statistics;
  }

  public Sessions sessions() {
    return sessions;
  }

  public Executors executors() {
    return executors;
  }

  public Admission admission() {
    return admission;
  }

  public KeyEvents keyEvents() {
    return keyEvents;
  }

  public Tracking tracking() {
    return tracking;
  }

  public Publishing publishing() {
    return publishing;
  }

  public ShardState shardState() {
    return shardState;
  }

  public LogTaps taps() {
    return taps;
  }

  public void encodeValuesWith(FailedWrite.Encoder encoder) {
    valueEncoder = encoder;
  }

  FailedWrite.@Nullable Encoder valueEncoder() {
    return valueEncoder;
  }
}
