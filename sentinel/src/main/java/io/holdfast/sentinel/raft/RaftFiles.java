package io.holdfast.sentinel.raft;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import io.holdfast.protocol.VersionedFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** The care of its files that Ratis leaves out. */
final class RaftFiles {
  /** Room for several log segments, so that a server does not start only to fail again. */
  private static final int PROBE_BYTES = 256 << 10;

  private RaftFiles() {}

  /** Flushes a directory and all that is in it, if it exists. */
  static void flushTree(Path directory) throws IOException {
    if (Files.exists(directory)) {
      for (Path path : tree(directory).reversed()) {
        flush(path);
      }
    }
  }

  static boolean isEmpty(Path file) {
    return file.toFile().length() == 0;
  }

  /** Replaces a file whole, or not at all. */
  static void write(Path file, byte[] content) throws IOException {
    VersionedFile.replace(
        Files.write(file.resolveSibling(file.getFileName() + ".draft"), content), file);
  }

  /** A full disk leaves such a file beside a whole snapshot, which Ratis then passes over. */
  static void deleteEmptyChecksums(Path snapshots) throws IOException {
    for (Path file : tree(snapshots)) {
      if (file.toString().endsWith(".md5") && isEmpty(file)) {
        Files.delete(file);
      }
    }
  }

  static void flush(Path path) throws IOException {
    try (FileChannel file = FileChannel.open(path)) {
      file.force(true);
    }
  }

  /**
   * Readies the storage of a server that failed, and throws if the disk still takes no writes.
   *
   * <p>The open segment is written anew. After a failed flush the kernel can show bytes that are
   * not on the disk, and a second flush would report success without writing them.
   */
  static void repair(Path storage) throws IOException {
    // Snapshots that arrived in part may be what fills the disk.
    Path incoming = storage.resolve("tmp");
    if (Files.exists(incoming)) {
      for (Path path : tree(incoming).reversed()) {
        Files.delete(path);
      }
    }
    Path draft = storage.resolve("repair.tmp");
    try {
      byte[] incompressible = new byte[PROBE_BYTES];
      ThreadLocalRandom.current().nextBytes(incompressible);
      flush(Files.write(draft, incompressible));
      for (Path file : tree(storage.resolve("current"))) {
        if (file.getFileName().toString().startsWith("log_inprogress_")) {
          VersionedFile.replace(Files.copy(file, draft, REPLACE_EXISTING), file);
        }
      }
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** Each directory comes before its content. */
  private static List<Path> tree(Path directory) throws IOException {
    try (Stream<Path> paths = Files.walk(directory)) {
      return paths.toList();
    }
  }
}
