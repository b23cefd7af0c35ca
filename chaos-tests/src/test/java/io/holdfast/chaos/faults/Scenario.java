package io.holdfast.chaos.faults;

import static io.holdfast.chaos.rig.Deployment.SHARD;
import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.rig.Hosts;
import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.chaos.rig.Sites;
import io.holdfast.client.ServerConnection;
import io.holdfast.ops.admin.Info;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.resp.Resp;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A test on real processes. It begins on a whole cluster under load, and need only do its damage.
 * Afterwards the faults are mended, the cluster must become whole, the clients' history must be
 * safe, and the replicas' digests must match the master's.
 *
 * <p>Starting six JVMs is slow, so tests share a cluster until one fails. Those tagged {@code root}
 * get one that is spread over {@link Sites}.
 */
abstract class Scenario {
  private static final ExtensionContext.Namespace SHARED =
      ExtensionContext.Namespace.create(Scenario.class);

  private record Shared(Path home, Testbed<LocalCluster> bed) implements AutoCloseable {
    @Override
    public void close() {
      bed.close();
    }
  }

  @RegisterExtension final Lifecycle lifecycle = new Lifecycle();

  Testbed<LocalCluster> bed;
  LocalCluster cluster;
  private long firstEvent;

  Shard shard() throws InterruptedException {
    return cluster.status().map().shard(SHARD).orElseThrow();
  }

  /** The events since the test began, a line each. */
  String events() throws InterruptedException {
    return cluster.run("events", "--once", "--since", firstEvent).success();
  }

  void assertNobodyWasAccused() throws InterruptedException {
    assertThat(events()).doesNotContain("+sdown", "+new-epoch", "-in-sync");
  }

  /** Runs {@code cause}, and returns the moment that this sentinel publishes a map that matches. */
  Shard firstMap(Address sentinel, Runnable cause, Predicate<Shard> wanted) {
    try (ServerConnection maps = cluster.open(sentinel)) {
      maps.call("SUBSCRIBE", "holdfast:map");
      cause.run();
      return Stream.generate(
              () -> Json.read(maps.read().asList().getLast().asBytes(), ClusterMap.class))
          .map(map -> map.shard(SHARD).orElseThrow())
          .filter(wanted)
          .findFirst()
          .orElseThrow();
    }
  }

  Resp call(Address server, Object... words) {
    return cluster.call(server, words);
  }

  Info info(Address node) {
    return cluster.info(node);
  }

  final class Lifecycle implements BeforeEachCallback, AfterEachCallback {
    private Shared shared;

    @Override
    public void beforeEach(ExtensionContext test) throws Exception {
      shared = store(test).get(inSites(test), Shared.class);
      if (shared == null) {
        Path home = Testbed.newHome();
        shared =
            new Shared(
                home, Testbed.holdfast(home, inSites(test) ? new Sites(home) : Hosts.LOOPBACK));
        store(test).put(inSites(test), shared);
      }
      bed = shared.bed;
      cluster = bed.cluster;
      cluster.awaitWhole();
      patiently().until(() -> call(cluster.master(SHARD), "FLUSHALL").equals(Resp.Simple.OK));
      bed.startLoad();
      firstEvent = cluster.status().lastEvent();
    }

    @Override
    public void afterEach(ExtensionContext test) throws Exception {
      boolean passed = false;
      try {
        if (test.getExecutionException().isEmpty()) {
          judge();
          passed = true;
        }
      } finally {
        if (!passed && shared != null) {
          System.err.println(test.getDisplayName() + " left its logs in " + shared.home);
          store(test).remove(inSites(test));
          shared.close();
        }
      }
    }

    private void judge() throws InterruptedException {
      bed.mend();
      if (bed.isLoaded()) {
        bed.finishLoad().assertSafe();
      }
      cluster.awaitWhole();
      cluster.run("verify").success();
    }

    private static boolean inSites(ExtensionContext test) {
      return test.getTags().contains("root");
    }

    private static ExtensionContext.Store store(ExtensionContext test) {
      return test.getRoot().getStore(SHARED);
    }
  }
}
