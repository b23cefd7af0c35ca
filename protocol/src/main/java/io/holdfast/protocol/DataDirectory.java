package io.holdfast.protocol;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A server's {@code --dir}, locked against every other server until it is closed. */
public final class DataDirectory implements Closeable {
  /** Closing any channel to a file drops the process's lock on it, so never open one twice. */
  private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel lock;

  private DataDirectory(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /** Creates the directory if need be. A failure's message is one line for the operator. */
  public static DataDirectory lock(Path directory) throws IOException {
    try {
      Path path = Files.createDirectories(directory).toRealPath();
      if (HELD_HERE.add(path)) {
        DataDirectory locked = null;
        try {
          locked = tryLock(path);
        } finally {
          if (locked == null) {
            HELD_HERE.remove(path);
          }
        }
        if (locked != null) {
          return locked;
        }
      }
    } catch (FileSystemException e) {
      throw new IOException("--dir " + directory + " is not a directory that can be written", e);
    }
    throw new IOException("--dir " + directory + " is in use by another Holdfast process");
  }

  private static @Nullable DataDirectory tryLock(Path path) throws IOException {
    FileChannel lock = FileChannel.open(path.resolve("lock"), CREATE, WRITE);
    if (lock.tryLock() == null) {
      lock.close();
      return null;
    }
    return new DataDirectory(path, lock);
  }

  public Path path() {
    return path;
  }

  public <T> VersionedFile<T> file(String name, int version, Class<T> type) {
    return new VersionedFile<>(path.resolve(name), version, type);
  }

  @Override
  public void close() throws IOException {
    if (lock.isOpen()) {
      lock.close();
      HELD_HERE.remove(path);
    }
  }
}
