package io.holdfast.protocol.cluster;

import io.holdfast.protocol.Address;

/**
 * What a node announces about itself.
 *
 * @param address its plain port, which also takes control links and replication links
 * @param memcachedPort 0 if it has none
 * @param standby never waited for, and promoted only by handover or by force
 */
public record NodeInfo(
    Member member,
    Address address,
    int clusterPort,
    int memcachedPort,
    long maxmemory,
    boolean standby) {

  /** This node's details under the name of another of its incarnations. */
  public NodeInfo as(Member other) {
    return new NodeInfo(other, address, clusterPort, memcachedPort, maxmemory, standby);
  }

  public String id() {
    return member.id();
  }
}
