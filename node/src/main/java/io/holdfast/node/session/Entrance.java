package io.holdfast.node.session;

/** How a client came in, which decides what becomes of keys that this node does not serve. */
public enum Entrance {
  /** A replica serves reads and refuses writes. Other shards' keys are forwarded. */
  PLAIN,
  /** Redis Cluster: the client is redirected. */
  CLUSTER,
  /** The memcached port, or a proxy: everything is forwarded to its master. */
  MASTERS,
  /** Another node is forwarding, and is told what it must take elsewhere. */
  LINK
}
