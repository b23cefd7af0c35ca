package io.holdfast.node.disk;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.node.server.Workers;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Stand-alone nodes on faulty disks, which all end with the test. */
final class Machines implements AutoCloseable {
  /** A node with one client. */
  record Machine(Node node, FaultyDisk disk, ServerConnection client) {
    ServerConnection connect() {
      return ServerConnection.open("127.0.0.1", node.port());
    }

    /** Replaces the keys with what these files hold, as a start would. False if there are none. */
    boolean load(FaultyDisk files) throws IOException {
      if (!files.list().contains(SnapshotFile.NAME)) {
        return false;
      }
      StoredFiles found = StoredFiles.inspect(files);
      assertThat(found.damage()).isNull();
      try (Workers workers = new Workers(node.engine(), 1, (_, _) -> {})) {
        new Loader(workers, files, found, _ -> {}).load();
      }
      return true;
    }

    String info(String field) {
      return String.valueOf(node.engine().info().figures().get(field));
    }
  }

  private final Path dir;
  private final List<Machine> running = new ArrayList<>();
  private int count;

  Machines(Path dir) {
    this.dir = dir;
  }

  /** The text of the error that a command must give. */
  static String error(ServerConnection client, Object... words) {
    return ((Resp.Err) client.tryCall(words)).message();
  }

  Machine start(FaultyDisk disk, Durability level) throws IOException {
    return start(disk, config -> config.durability(level));
  }

  Machine start(FaultyDisk disk, UnaryOperator<NodeConfig.Builder> settings) throws IOException {
    NodeConfig.Builder config =
        NodeConfig.in(dir.resolve("node-" + count++)).threads(2).disk(_ -> disk);
    Node node = Node.start(settings.apply(config).build());
    running.add(new Machine(node, disk, ServerConnection.open("127.0.0.1", node.port())));
    return running.getLast();
  }

  @Override
  public void close() throws IOException {
    for (Machine machine : running) {
      machine.client().close();
      machine.disk().mend();
      machine.node().close();
    }
    running.clear();
  }
}
