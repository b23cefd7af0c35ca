package io.holdfast.ops.backup;

import static java.nio.file.StandardOpenOption.READ;

import io.holdfast.ops.terminal.Failure;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.stream.Stream;

/** Where a backup is being written. Unless it is finished, closing it removes what was written. */
final class BackupDirectory implements Closeable {
  /** The files hold all the data, and the hashes of users' passwords. */
  private static final Set<PosixFilePermission> PRIVATE =
      PosixFilePermissions.fromString("rw-------");

  private final Path dir;
  private final boolean created;
  private boolean finished;

  private BackupDirectory(Path dir, boolean created) {
    this.dir = dir;
    this.created = created;
  }

  /** Takes a directory that is empty or new. A new one is for its owner alone. */
  static BackupDirectory claim(Path given) throws IOException {
    Path dir = given.toAbsolutePath().normalize();
    boolean created = Files.notExists(dir);
    if (created) {
      Files.createDirectories(dir.resolve("..").normalize());
      Files.createDirectory(
          dir, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } else if (!Files.isDirectory(dir)) {
      throw new Failure(given + " is not a directory");
    }
    try (Stream<Path> present = Files.list(dir)) {
      if (present.anyMatch(file -> !file.endsWith("lost+found"))) {
        throw new Failure(given + " is not empty; give each backup a directory of its own");
      }
    }
    createPrivate(Manifest.fileOf(dir, 0)); // Of two backups that found it empty, one fails here.
    return new BackupDirectory(dir, created);
  }

  /** The file for a shard, which exists. */
  Path part(int index) throws IOException {
    Path file = Manifest.fileOf(dir, index);
    if (Files.notExists(file)) {
      createPrivate(file);
    }
    return file;
  }

  /** Makes the backup whole, and returns once that is on disk. */
  void finish(Manifest manifest) throws IOException {
    deleteParts(manifest.parts().size()); // An earlier attempt may have had more shards.
    manifest.write(dir);
    Files.setPosixFilePermissions(dir.resolve(Manifest.FILE), PRIVATE);
    if (created) {
      try (FileChannel parent = FileChannel.open(dir.resolve(".."), READ)) {
        parent.force(true);
      }
    }
    finished = true;
  }

  private static void createPrivate(Path file) throws IOException {
    Files.createFile(file, PosixFilePermissions.asFileAttribute(PRIVATE));
  }

  private void deleteParts(int from) throws IOException {
    for (int part = from; Files.deleteIfExists(Manifest.fileOf(dir, part)); ) {
      part++;
    }
  }

  @Override
  public void close() throws IOException {
    if (!finished) {
      Files.deleteIfExists(dir.resolve(Manifest.FILE));
      deleteParts(0);
      if (created) {
        Files.delete(dir);
      }
    }
  }
}
