package io.holdfast.node.control;

import io.holdfast.protocol.DataDirectory;
import io.holdfast.protocol.VersionedFile;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.cluster.Durability;
import java.io.IOException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the newest map on disk, from which a lost sentinel group can be founded again. */
public final class MapFile implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MapFile.class);
  private static final int FORMAT_VERSION = 1;

  private final VersionedFile<ClusterMap> file;

  /** One write may wait behind another; it will find the newest map. */
  private final ExecutorService writer =
      new ThreadPoolExecutor(
          0,
          1,
          5,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(1),
          Thread.ofPlatform().name("map-keeper").daemon().factory(),
          new ThreadPoolExecutor.DiscardPolicy());

  private volatile ClusterMap newest;

  public MapFile(DataDirectory directory) throws IOException {
    file = directory.file("map.json", FORMAT_VERSION, ClusterMap.class);
    newest = file.read().orElse(ClusterMap.EMPTY);
  }

  /** The cluster's setting as the node last heard it, or else its own. */
  public Durability durability(Durability own) {
    String shared = newest.settings().get(ClusterSetting.DURABILITY.toString());
    return shared == null ? own : Durability.named(shared);
  }

  ClusterMap newest() {
    return newest;
  }

  void offer(ClusterMap map) {
    if (map.version() > newest.version()
        || (map.founded() && !map.clusterId().equals(newest.clusterId()))) {
      newest = map;
      writer.execute(this::write);
    }
  }

  private void write() {
    try {
      file.write(newest);
    } catch (IOException e) {
      LOG.warn("Cannot write {}: {}", file.path(), e.toString());
    }
  }

  @Override
  public void close() {
    writer.shutdown();
    try {
      writer.awaitTermination(10, TimeUnit.SECONDS); // A disk that hangs must not stop the exit.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
