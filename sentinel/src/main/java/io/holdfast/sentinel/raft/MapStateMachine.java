package io.holdfast.sentinel.raft;

import static java.util.Objects.requireNonNull;

import io.holdfast.protocol.Json;
import io.holdfast.protocol.VersionedFile;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.sentinel.core.ClusterState;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.io.MD5Hash;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.server.storage.RaftStorageDirectory;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.SimpleStateMachineStorage;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.MD5FileUtil;
import org.jspecify.annotations.Nullable;

/**
 * Applies the Raft log to a {@link ClusterState}, and keeps that state's snapshots.
 *
 * <p>The version of an entry or a snapshot is the cluster's {@link FormatLevel} when it was
 * written. So a sentinel that comes back with too old a release stops, and does not go its own way.
 */
final class MapStateMachine extends BaseStateMachine {

  private record Entry(int version, long timeMillis, Change change) {}

  private final SimpleStateMachineStorage storage = new SimpleStateMachineStorage();
  private final RaftHealth health;
  private final Runnable changed;
  private volatile @Nullable RaftStorageDirectory directory;
  private volatile @Nullable LogEntryProto configuration;
  private volatile ClusterState state = ClusterState.EMPTY;

  /** Runs {@code changed}, on Ratis's threads, for each new state and on becoming leader. */
  MapStateMachine(RaftHealth health, Runnable changed) {
    this.health = health;
    this.changed = changed;
  }

  Message entry(Change change, long timeMillis) {
    ClusterMap map = change instanceof Change.Restore restore ? restore.map() : state.map();
    return Message.valueOf(
        ByteString.copyFrom(Json.bytes(new Entry(map.level(), timeMillis, change))));
  }

  ClusterState state() {
    return state;
  }

  /** Throwing stops the server: one that skipped an entry it cannot read would go its own way. */
  @Override
  public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
    LogEntryProto logged = transaction.getLogEntry();
    Entry entry =
        Json.read(logged.getStateMachineLogEntry().getLogData().toByteArray(), Entry.class);
    if (entry.version() > FormatLevel.HIGHEST) {
      String why = FormatLevel.tooOld(FormatLevel.HIGHEST, entry.version());
      health.fail(why);
      throw new IllegalStateException(why);
    }
    state = state.apply(entry.change(), entry.timeMillis());
    updateLastAppliedTermIndex(logged.getTerm(), logged.getIndex());
    changed.run();
    return CompletableFuture.completedFuture(Message.EMPTY);
  }

  @Override
  public void notifyLeaderReady() {
    changed.run();
  }

  @Override
  public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto voters) {
    configuration =
        LogEntryProto.newBuilder()
            .setTerm(term)
            .setIndex(index)
            .setConfigurationEntry(voters)
            .build();
  }

  @Override
  public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
    health.fail(cause);
    changed.run();
  }

  @Override
  public void initialize(RaftServer server, RaftGroupId group, RaftStorage files)
      throws IOException {
    super.initialize(server, group, files);
    storage.init(files);
    directory = files.getStorageDir();
    RaftFiles.deleteEmptyChecksums(files.getStorageDir().getStateMachineDir().toPath());
    reinitialize();
  }

  /**
   * Ratis pauses the machine to put a leader's snapshot in place, and checks that it did. It then
   * deletes the old snapshots and the log without having flushed the new one, so that is done here.
   */
  @Override
  public void pause() {
    try {
      RaftFiles.flushTree(requireNonNull(directory).getTmpDir().toPath());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    getLifeCycle().compareAndTransition(LifeCycle.State.RUNNING, LifeCycle.State.PAUSING);
    getLifeCycle().compareAndTransition(LifeCycle.State.PAUSING, LifeCycle.State.PAUSED);
  }

  /** Makes the renaming that put a leader's snapshot in place durable. */
  void flushInstalledSnapshot() throws IOException {
    RaftFiles.flush(requireNonNull(directory).getRoot().toPath());
  }

  @Override
  public void reinitialize() throws IOException {
    getLifeCycle().startAndTransition(this::loadSnapshot, IOException.class);
    changed.run();
  }

  private void loadSnapshot() throws IOException {
    SingleFileSnapshotInfo snapshot = storage.loadLatestSnapshot();
    if (snapshot == null) {
      return;
    }
    Path path = snapshot.getFile().getPath();
    MD5Hash digest = snapshot.getFile().getFileDigest();
    if (digest != null && !digest.equals(MD5FileUtil.computeMd5ForFile(path.toFile()))) {
      throw new IOException(path + " is damaged: it does not match its checksum");
    }
    state = snapshotAt(path, FormatLevel.HIGHEST).read().orElseThrow();
    setLastAppliedTermIndex(snapshot.getTermIndex());
  }

  @Override
  public long takeSnapshot() throws IOException {
    try {
      saveConfigurationIfLost();
      return saveSnapshot();
    } catch (IOException e) {
      health.fail(e); // Ratis would go on, with a log that is never cut.
      throw e;
    }
  }

  /** Ratis ignores a failure to store the voters, and a snapshot deletes their entry in the log. */
  private void saveConfigurationIfLost() throws IOException {
    Path file = requireNonNull(directory).getCurrentDir().toPath().resolve("raft-meta.conf");
    LogEntryProto applied = configuration;
    if (applied != null && RaftFiles.isEmpty(file)) {
      RaftFiles.write(file, applied.toByteArray());
    }
  }

  private long saveSnapshot() throws IOException {
    TermIndex last = getLastAppliedTermIndex();
    File file = storage.getSnapshotFile(last.getTerm(), last.getIndex());
    snapshotAt(file.toPath(), state.map().level()).write(state);
    FileInfo saved = new FileInfo(file.toPath(), MD5FileUtil.computeAndSaveMd5ForFile(file));
    storage.updateLatestSnapshot(new SingleFileSnapshotInfo(saved, last));
    return last.getIndex();
  }

  @Override
  public StateMachineStorage getStateMachineStorage() {
    return storage;
  }

  private static VersionedFile<ClusterState> snapshotAt(Path path, int version) {
    return new VersionedFile<>(path, version, ClusterState.class);
  }
}
