package io.holdfast.sentinel.raft;

import io.holdfast.sentinel.raft.RaftTransport.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedByInterruptException;
import java.util.Collection;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.exceptions.RaftException;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;

/**
 * Turns one Ratis server's four calls into the transport's bytes, and back. A server with a fault
 * is cut off, so that the others elect a leader that works.
 */
final class LinkRpc implements RaftServerRpc {
  private final RaftTransport transport;
  private final RaftServer server;
  private final MapStateMachine machine;
  private final RaftHealth health;
  private final VoteFile vote;

  LinkRpc(
      RaftTransport transport,
      RaftServer server,
      MapStateMachine machine,
      RaftHealth health,
      VoteFile vote) {
    this.vote = vote;
    this.machine = machine;
    this.health = health;
    this.transport = transport;
    this.server = server;
  }

  @Override
  public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
    return RequestVoteReplyProto.parseFrom(call(Kind.VOTE, request.getServerRequest(), request));
  }

  @Override
  public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request)
      throws IOException {
    return AppendEntriesReplyProto.parseFrom(
        call(Kind.APPEND, request.getServerRequest(), request));
  }

  @Override
  public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request)
      throws IOException {
    return InstallSnapshotReplyProto.parseFrom(
        call(Kind.SNAPSHOT, request.getServerRequest(), request));
  }

  @Override
  public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
      throws IOException {
    return StartLeaderElectionReplyProto.parseFrom(
        call(Kind.ELECT, request.getServerRequest(), request));
  }

  private byte[] call(Kind kind, RaftRpcRequestProto header, MessageLite request)
      throws IOException {
    requireHealth();
    secureVote();
    return transport.call(header.getReplyId().toStringUtf8(), kind, request.toByteArray());
  }

  private void requireHealth() throws IOException {
    String fault = health.fault();
    if (fault != null) {
      throw new IOException(fault);
    }
    health.talked();
  }

  private void secureVote() throws IOException {
    try {
      vote.secure();
    } catch (ClosedByInterruptException e) {
      throw e; // Ratis interrupts the threads of a role that has ended.
    } catch (IOException e) {
      health.fail(e);
      throw e;
    }
  }

  String id() {
    return server.getId().toString();
  }

  /** Runs another server's call on this one. It may wait for the disk. */
  byte[] serve(Kind kind, byte[] request) throws IOException {
    requireHealth();
    try {
      byte[] reply = dispatch(kind, request);
      secureVote();
      return reply;
    } catch (RaftException e) {
      throw e; // A refusal within the protocol. A failed log is reported to the state machine.
    } catch (IOException | UncheckedIOException e) {
      health.fail(e); // A term, a vote or a snapshot could not be stored.
      throw e;
    }
  }

  private byte[] dispatch(Kind kind, byte[] request) throws IOException {
    MessageLite reply =
        switch (kind) {
          case VOTE -> server.requestVote(RequestVoteRequestProto.parseFrom(request));
          case APPEND -> append(AppendEntriesRequestProto.parseFrom(request));
          case SNAPSHOT -> install(InstallSnapshotRequestProto.parseFrom(request));
          case ELECT ->
              server.startLeaderElection(StartLeaderElectionRequestProto.parseFrom(request));
        };
    return reply.toByteArray();
  }

  private AppendEntriesReplyProto append(AppendEntriesRequestProto request) throws IOException {
    AppendEntriesReplyProto reply = server.appendEntries(request);
    if (reply.getResult() == AppendEntriesReplyProto.AppendResult.SUCCESS) {
      health.leaderCommitted(request.getLeaderCommit());
    }
    return reply;
  }

  private InstallSnapshotReplyProto install(InstallSnapshotRequestProto request)
      throws IOException {
    InstallSnapshotReplyProto reply = server.installSnapshot(request);
    machine.flushInstalledSnapshot();
    return reply;
  }

  @Override
  public void start() {
    transport.deliverTo(this);
  }

  @Override
  public void close() {
    transport.stopDeliveringTo(this);
  }

  @Override
  public RpcType getRpcType() {
    return new LinkRpcType();
  }

  @Override
  public InetSocketAddress getInetSocketAddress() {
    return InetSocketAddress.createUnresolved(transport.self().host(), transport.self().port());
  }

  @Override
  public void addRaftPeers(Collection<RaftPeer> peers) {
    // Addresses come from the sentinels' introductions, not from Raft's configuration.
  }

  @Override
  public void handleException(RaftPeerId peer, Exception failure, boolean reconnect) {
    // Links redial by themselves.
  }
}
