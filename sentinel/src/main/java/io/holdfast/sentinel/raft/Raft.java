package io.holdfast.sentinel.raft;

import io.holdfast.protocol.cluster.Change;
import io.holdfast.sentinel.core.ClusterState;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage.StartupOption;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This sentinel's Raft server. Only starting and closing it block. */
public final class Raft implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Raft.class);
  private static final int MAX_QUEUED_PROPOSALS = 1024;
  private static final long TRANSFER_MILLIS = 1000;
  private static final long CLOSE_SECONDS = 5;

  private final RaftServer server;
  private final RaftServer.Division division;
  private final MapStateMachine machine;
  private final RaftHealth health;
  private final ClientId client = ClientId.randomId();
  private final AtomicLong calls = new AtomicLong();

  /** Submitting takes a lock that Ratis holds across writes to disk. */
  private final ExecutorService proposer =
      new ThreadPoolExecutor(
          1,
          1,
          0,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(MAX_QUEUED_PROPOSALS),
          new DefaultThreadFactory("raft-proposer", true),
          new ThreadPoolExecutor.DiscardPolicy());

  private Raft(
      RaftServer server, RaftServer.Division division, MapStateMachine machine, RaftHealth health) {
    this.health = health;
    this.server = server;
    this.division = division;
    this.machine = machine;
  }

  /** Whether the directory holds the term and vote of a server of this group. */
  public static boolean hasStorage(Path directory, String id, UUID group) {
    return new VoteFile(storage(directory, id, group)).exists();
  }

  /**
   * Readies the storage of a server that has failed and been closed, so that another can start.
   *
   * @throws IOException with a line for operators, if the disk is still at fault
   */
  public static void repair(Path directory, String id, UUID group) throws IOException {
    if (!hasStorage(directory, id, group)) {
      throw new IOException("its Raft files are gone; restart it, and it joins under a new id");
    }
    try {
      RaftFiles.repair(storage(directory, id, group));
    } catch (IOException | UncheckedIOException e) {
      throw new IOException(RaftHealth.describe(e), e);
    }
  }

  /**
   * Starts a server, on new storage if it has none.
   *
   * @param founders the first voters; empty for a server that waits to be added by a leader
   * @param changed run, on any thread, when {@link #state} moves on or {@link #leads} turns true
   */
  public static Raft start(
      Path directory,
      String id,
      UUID group,
      List<String> founders,
      RaftTransport transport,
      Runnable changed)
      throws IOException {
    RaftGroupId groupId = RaftGroupId.valueOf(group);
    RaftHealth health = new RaftHealth();
    MapStateMachine machine = new MapStateMachine(health, changed);
    VoteFile vote = new VoteFile(storage(directory, id, group));
    vote.recover();
    boolean used = Files.exists(storage(directory, id, group));
    RaftServer server =
        RaftServer.newBuilder()
            .setServerId(RaftPeerId.valueOf(id))
            .setGroup(RaftGroup.valueOf(groupId, peers(founders)))
            .setOption(used ? StartupOption.RECOVER : StartupOption.FORMAT)
            .setProperties(RaftSettings.storingIn(root(directory, id), founders.size()))
            .setParameters(
                LinkRpcType.using(built -> new LinkRpc(transport, built, machine, health, vote)))
            .setStateMachine(machine)
            .build();
    try {
      server.start();
      return new Raft(server, server.getDivision(groupId), machine, health);
    } catch (IOException | CompletionException e) {
      server.close();

      throw new IOException(
          "cannot use the Raft log in " + directory + ": " + RaftHealth.rootCause(e), e);
    }
  }

  /** By id, so that a sentinel that takes a new one never meets the remains of its old log. */
  private static Path root(Path directory, String id) {
    return directory.resolve("raft-" + id);
  }

  private static Path storage(Path directory, String id, UUID group) {
    return root(directory, id).resolve(group.toString());
  }

  public UUID group() {
    return division.getMemberId().getGroupId().getUuid();
  }

  public ClusterState state() {
    return machine.state();
  }

  /** Whether this server is the leader, and has applied all that earlier leaders committed. */
  public boolean leads() {
    return fault() == null && division.getInfo().isLeaderReady();
  }

  public Optional<String> leader() {
    return Optional.ofNullable(division.getInfo().getLeaderId())
        .filter(_ -> fault() == null)
        .map(RaftPeerId::toString);
  }

  /** Why this server has stopped working for good, in a line for operators; null while it works. */
  public @Nullable String fault() {
    return health.fault();
  }

  /** Gives this server up, because a file that goes with it could not be written. */
  public void fail(IOException failure) {
    health.fail(failure);
  }

  /** Looks for the faults that Ratis does not report. One thread calls it, ten times a second. */
  public void check() {
    DivisionInfo info = division.getInfo();
    if (!info.isAlive()) {
      health.fail("its Raft server stopped; the log says why");
      return;
    }
    RaftLog log = division.getRaftLog();
    long flushed = log.getFlushIndex();
    long applied = info.getLastAppliedIndex();
    health.checkLog(
        flushed + applied,
        flushed < log.getNextIndex() - 1 || applied < log.getLastCommittedIndex());
    health.checkElections(!info.isLeader() && voters().ids().contains(server.getId().toString()));
  }

  /** Whether this server has applied all that it knows a leader to have committed. */
  public boolean caughtUp() {
    return leads() || health.hasReachedLeader(division.getInfo().getLastAppliedIndex());
  }

  public Voters voters() {
    RaftConfiguration configuration = division.getRaftConf();
    List<String> ids = ids(configuration.getCurrentPeers());
    List<String> before = ids(configuration.getPreviousPeers());
    return new Voters(
        ids,
        before.stream().filter(id -> !ids.contains(id)).toList(),
        before.isEmpty() ? configuration.getLogEntryIndex() : -1);
  }

  /** On the leader, the followers that have answered within this time. */
  public List<String> followersHeardWithin(long millis) {
    return division.getInfo().getRoleInfoProto().getLeaderInfo().getFollowerInfoList().stream()
        .filter(follower -> follower.getLastRpcElapsedTimeMs() < millis)
        .map(follower -> follower.getId().getId().toStringUtf8())
        .toList();
  }

  /**
   * Success shows in {@link #state}. Nothing reports failure: whoever needs a change repeats it.
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void propose(Change change) {
    RaftClientRequest request =
        RaftClientRequest.newBuilder()
            .setClientId(client)
            .setServerId(server.getId())
            .setGroupId(division.getMemberId().getGroupId())
            .setCallId(calls.incrementAndGet())
            .setType(RaftClientRequest.writeRequestType())
            .setMessage(machine.entry(change, System.currentTimeMillis()))
            .build();
    proposer.execute(
        () -> {
          try {
            server.submitClientRequestAsync(request);
          } catch (IOException e) {
            LOG.debug("Could not propose {}", change, e);
          }
        });
  }

  /** On the leader, replaces the voters if they are still {@code from}. Yields whether it did. */
  public CompletableFuture<Boolean> reconfigure(List<String> from, List<String> to) {
    SetConfigurationRequest request =
        new SetConfigurationRequest(
            client,
            server.getId(),
            division.getMemberId().getGroupId(),
            calls.incrementAndGet(),
            SetConfigurationRequest.Arguments.newBuilder()
                .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                .setServersInCurrentConf(peers(from))
                .setServersInNewConf(peers(to))
                .build());
    try {
      return server
          .setConfigurationAsync(request)
          .handle((reply, failure) -> reply != null && reply.isSuccess());
    } catch (IOException e) {
      return CompletableFuture.completedFuture(false);
    }
  }

  /** On the leader, asks this follower to take over. Success shows in {@link #leader}. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void handLeadershipTo(String follower) {
    try {
      server.transferLeadershipAsync(
          new TransferLeadershipRequest(
              client,
              server.getId(),
              division.getMemberId().getGroupId(),
              calls.incrementAndGet(),
              RaftPeerId.valueOf(follower),
              TRANSFER_MILLIS));
    } catch (IOException e) {
      LOG.debug("Could not hand the leadership to {}", follower, e);
    }
  }

  private static List<RaftPeer> peers(List<String> ids) {
    return ids.stream().map(id -> RaftPeer.newBuilder().setId(id).build()).toList();
  }

  private static List<String> ids(Collection<RaftPeer> peers) {
    return peers.stream().map(peer -> peer.getId().toString()).sorted().toList();
  }

  @Override
  public void close() throws IOException {
    proposer.shutdownNow();
    server.close();
    // That returns at once if Ratis has begun to close by itself, and its files are still open.
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(CLOSE_SECONDS);
    while (division.getInfo().getLifeCycleState() == LifeCycle.State.CLOSING
        && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
    }
  }
}
