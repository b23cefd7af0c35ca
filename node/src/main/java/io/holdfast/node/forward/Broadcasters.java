package io.holdfast.node.forward;

import io.holdfast.node.command.Command;
import io.holdfast.node.tracking.ClientTracker;
import io.holdfast.protocol.cluster.Shard;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * One worker's clients that track by prefix, whose prefixes every other shard's master must know. A
 * master that gets them late, after a lost link or as a new shard, answers with an invalidation of
 * everything, which stands for the changes that were missed.
 */
final class Broadcasters {
  private final Forwarder forwarder;
  private final Set<ClientTracker> trackers = new HashSet<>();

  Broadcasters(Forwarder forwarder) {
    this.forwarder = forwarder;
  }

  /** Sends a client's prefixes. Its reply, at this mark, waits until the masters have them. */
  void add(ClientTracker tracker, Backlog client, long mark) {
    trackers.add(tracker);
    forwarder.start();
    for (String shard : otherShards()) {
      Request request = client.request(command(), 0);
      client.send(prefixes(request, tracker, shard, false), mark);
    }
  }

  /** Sends the prefixes that some master lacks. */
  void restore() {
    trackers.removeIf(tracker -> !tracker.isOn());
    for (String shard : trackers.isEmpty() ? List.<String>of() : otherShards()) {
      PipeTrackers known = forwarder.sharedPipe(shard).trackers();
      for (ClientTracker tracker : trackers) {
        if (!known.hasPrefixesOf(tracker)) {
          forwarder.send(prefixes(forwarder.request(command()), tracker, shard, true));
        }
      }
    }
  }

  /** Tells a master that a tracker is off, and so has no prefixes. */
  void withdraw(ClientTracker tracker, String shard) {
    forwarder.send(prefixes(forwarder.request(command()), tracker, shard, false));
  }

  private static Request prefixes(
      Request request, ClientTracker tracker, String shard, boolean late) {
    request.shard = shard;
    request.silent = true;
    request.track(tracker);
    request.setsPrefixes = tracker.isOn();
    request.open(2, 0, 0);
    request.addWord(RelayedTrackers.PREFIXES);
    request.addWord(late ? "1" : "0");
    tracker.prefixes().forEach(request::addWord);
    return request;
  }

  private List<String> otherShards() {
    Routes routes = forwarder.routes();
    return routes.shards().stream().filter(s -> !routes.isHome(s)).map(Shard::name).toList();
  }

  private Command command() {
    return forwarder.worker().engine().table().named(RelayedTrackers.PREFIXES).orElseThrow();
  }
}
