package io.holdfast.sentinel.raft;

import io.holdfast.sentinel.raft.RaftTransport.Kind;
import java.io.IOException;
import java.net.InetSocketAddress;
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
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;

/** Turns one Ratis server's four calls into the transport's bytes, and back. */
final class LinkRpc implements RaftServerRpc {
  private final RaftTransport transport;
  private final RaftServer server;

  LinkRpc(RaftTransport transport, RaftServer server) {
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
    return transport.call(header.getReplyId().toStringUtf8(), kind, request.toByteArray());
  }

  String id() {
    return server.getId().toString();
  }

  /** Runs another server's call on this one. It may wait for the disk. */
  byte[] serve(Kind kind, byte[] request) throws IOException {
    MessageLite reply =
        switch (kind) {
          case VOTE -> server.requestVote(RequestVoteRequestProto.parseFrom(request));
          case APPEND -> server.appendEntries(AppendEntriesRequestProto.parseFrom(request));
          case SNAPSHOT -> server.installSnapshot(InstallSnapshotRequestProto.parseFrom(request));
          case ELECT ->
              server.startLeaderElection(StartLeaderElectionRequestProto.parseFrom(request));
        };
    return reply.toByteArray();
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
