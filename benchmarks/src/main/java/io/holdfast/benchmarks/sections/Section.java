package io.holdfast.benchmarks.sections;

import io.holdfast.benchmarks.client.ClientComparison;
import io.holdfast.benchmarks.client.IdleClients;
import io.holdfast.benchmarks.client.NearComparison;
import io.holdfast.benchmarks.eviction.MissRatios;
import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.peers.Cores;
import java.util.List;

/**
 * One part of the performance page, which can be measured by itself.
 *
 * @param cores where this process runs meanwhile
 */
public record Section(String name, Cores cores, Body body) {
  /** Starts servers and fills tables. */
  public interface Body {
    void measure(Bench bench) throws Exception;
  }

  /** A new section is one line here, and a pair of markers on the page. */
  public static final List<Section> ALL =
      List.of(
          new Section("durable", Cores.LOAD, Deployed::durable),
          new Section("replicated", Cores.LOAD, Deployed::replicated),
          new Section("fresh", Cores.BOTH, Deployed::fresh),
          new Section("strings", Cores.LOAD, Strings::plain),
          new Section("sizes", Cores.LOAD, Strings::sizes),
          new Section("keys", Cores.LOAD, Strings::keys),
          new Section("evicting", Cores.LOAD, Strings::evicting),
          new Section("connections", Cores.LOAD, Strings::connections),
          new Section("commands", Cores.LOAD, Families::commands),
          new Section("members", Cores.LOAD, Families::members),
          new Section("pubsub", Cores.LOAD, Families::pubSub),
          new Section("compute", Cores.LOAD, Computation::sortedSets),
          new Section("tls", Cores.LOAD, Entrances::tls),
          new Section("cluster", Cores.LOAD, Entrances::cluster),
          new Section("memcached", Cores.LOAD, Entrances::memcached),
          new Section("proxy", Cores.LOAD, Entrances::proxy),
          new Section("client", Cores.BOTH, ClientComparison::measure),
          new Section("near", Cores.BOTH, NearComparison::measure),
          new Section("idle", Cores.BOTH, IdleClients::measure),
          new Section("threads", Cores.BOTH, Threads::measure),
          new Section("latency", Cores.LOAD, Latency::steady),
          new Section("sync", Cores.LOAD, Replication::fullSync),
          new Section("restart", Cores.LOAD, Starts::restart),
          new Section("promotion", Cores.LOAD, Starts::promotion),
          new Section("migration", Cores.BOTH, Replication::migration),
          new Section("import", Cores.BOTH, Imports::measure),
          new Section("pauses", Cores.LOAD, Pauses::measure),
          new Section("waits", Cores.LOAD, Waits::measure),
          new Section("resident", Cores.LOAD, Residence::measure),
          new Section("memory", Cores.LOAD, Memory::overhead),
          new Section("misses", Cores.BOTH, MissRatios::measure));
}
