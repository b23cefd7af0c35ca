package io.holdfast.node.fuzz;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.holdfast.node.disk.SegmentTarget;
import io.holdfast.node.disk.SnapshotTarget;
import io.holdfast.node.memcached.MemcachedTarget;
import io.holdfast.node.rdb.RdbTarget;
import io.holdfast.node.replication.LogTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** Runs each fuzz target on its seeds and on what fuzzing has found. The targets do the checks. */
class CorpusTest {
  @TestFactory
  List<DynamicTest> resp() throws IOException {
    return corpus("resp", RespTarget::fuzzerTestOneInput);
  }

  @TestFactory
  List<DynamicTest> memcached() throws IOException {
    return corpus("memcached", MemcachedTarget::fuzzerTestOneInput);
  }

  @TestFactory
  List<DynamicTest> log() throws IOException {
    return corpus("log", LogTarget::fuzzerTestOneInput);
  }

  @TestFactory
  List<DynamicTest> snapshot() throws IOException {
    return corpus("snapshot", SnapshotTarget::fuzzerTestOneInput);
  }

  @TestFactory
  List<DynamicTest> segment() throws IOException {
    return corpus("segment", SegmentTarget::fuzzerTestOneInput);
  }

  @TestFactory
  List<DynamicTest> rdb() throws IOException {
    return corpus("rdb", RdbTarget::fuzzerTestOneInput);
  }

  @AfterAll
  static void stop() throws IOException {
    Subject.get().close();
  }

  private static List<DynamicTest> corpus(String name, ThrowingConsumer<byte[]> target)
      throws IOException {
    try (var files = Files.list(Path.of("src/test/resources/fuzz", name))) {
      return files
          .sorted()
          .map(file -> dynamicTest(file.toString(), () -> target.accept(Files.readAllBytes(file))))
          .toList();
    }
  }
}
