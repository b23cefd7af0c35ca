package io.holdfast.sentinel.raft;

import org.apache.ratis.conf.Parameters;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;

/** Plugs {@link RaftTransport} into Ratis, which makes one of these by reflection from its name. */
public final class LinkRpcType implements RpcType {
  private static final String MAKER = "holdfast.rpc";

  /** Makes the link for the server that Ratis is building. */
  interface Maker {
    LinkRpc linkFor(RaftServer server);
  }

  static Parameters using(Maker maker) {
    Parameters parameters = new Parameters();
    parameters.put(MAKER, maker, Maker.class);
    return parameters;
  }

  @Override
  public String name() {
    return LinkRpcType.class.getName();
  }

  @Override
  public RpcFactory newFactory(Parameters parameters) {
    return new ServerFactory() {
      @Override
      public RpcType getRpcType() {
        return LinkRpcType.this;
      }

      @Override
      public RaftServerRpc newRaftServerRpc(RaftServer server) {
        return parameters.getNonNull(MAKER, Maker.class).linkFor(server);
      }
    };
  }
}
