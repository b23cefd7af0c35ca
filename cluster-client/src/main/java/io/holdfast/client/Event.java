package io.holdfast.client;

import io.holdfast.protocol.Address;

/** Something that happened to the cluster. The client has no need of help: these are for you. */
public sealed interface Event {
  /**
   * A shard has a new master.
   *
   * @param shard the shard's name
   * @param from the old master
   * @param to the new master
   */
  record MasterSwitched(String shard, Address from, Address to) implements Event {}

  /**
   * The sentinels cannot reach a node.
   *
   * @param shard the node's shard
   * @param node where it listens
   */
  record NodeDown(String shard, Address node) implements Event {}

  /**
   * A node that was down answers again.
   *
   * @param shard the node's shard
   * @param node where it listens
   */
  record NodeUp(String shard, Address node) implements Event {}

  /**
   * A shard may have lost acknowledged writes: every copy lost its power, it promoted a stale node,
   * or it started empty.
   *
   * @param shard the shard's name
   */
  record DataLost(String shard) implements Event {}

  /**
   * The client was away for more events than the sentinels keep.
   *
   * @param count how many are missing at this point
   */
  record Missed(long count) implements Event {}

  /**
   * Any other event.
   *
   * @param name its channel, such as {@code +new-epoch}
   * @param payload its text, in Redis Sentinel's form
   */
  record Other(String name, String payload) implements Event {}
}
