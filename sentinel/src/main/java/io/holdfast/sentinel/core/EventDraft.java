package io.holdfast.sentinel.core;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.SortedMap;
import java.util.TreeMap;

/** An event that has no number yet. Payloads follow Redis Sentinel's. */
record EventDraft(String name, String payload, SortedMap<String, String> fields) {
  static EventDraft plain(String name, String payload) {
    return new EventDraft(name, payload, new TreeMap<>());
  }

  static EventDraft of(String name, Shard shard, String payload) {
    return plain(name, payload)
        .with("shard", shard.name())
        .with("epoch", Long.toString(shard.epoch()));
  }

  static EventDraft aboutMaster(String name, Shard shard) {
    return about(name, shard, shard.masterNode());
  }

  static EventDraft about(String name, Shard shard, NodeInfo node) {
    String master = shard.name() + " " + words(shard.masterNode().address());
    String payload =
        node.id().equals(shard.master().id())
            ? "master " + master
            : "slave " + node.address() + " " + words(node.address()) + " @ " + master;
    return of(name, shard, payload).with(node);
  }

  static EventDraft about(String name, Move move) {
    String count = Integer.toString(SlotRange.count(move.slots()));
    return plain(name, move.source() + " " + move.target() + " " + count)
        .with("shard", move.source())
        .with("target", move.target())
        .with("slots", count);
  }

  static EventDraft switchMaster(Shard shard, Address from) {
    NodeInfo to = shard.masterNode();
    return of("+switch-master", shard, shard.name() + " " + words(from) + " " + words(to.address()))
        .with(to)
        .with("from", from.toString());
  }

  EventDraft because(String reason) {
    return with("reason", reason);
  }

  private EventDraft with(NodeInfo node) {
    return with("node", node.id()).with("address", node.address().toString());
  }

  private EventDraft with(String field, String value) {
    SortedMap<String, String> more = new TreeMap<>(fields);
    more.put(field, value);
    return new EventDraft(name, payload, more);
  }

  private static String words(Address address) {
    return address.host() + " " + address.port();
  }
}
