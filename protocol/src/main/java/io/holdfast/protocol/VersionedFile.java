package io.holdfast.protocol;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A small JSON file, {@code {"version": N, "content": ...}}, that is replaced whole: after a crash
 * it holds the old content or the new. The type must also fit the content of every earlier version.
 */
public record VersionedFile<T>(Path path, int version, Class<T> type) {
  private record Stored(int version, JsonNode content) {}

  /** Empty if there is no file. One that is damaged, or of a later version, is refused by name. */
  public Optional<T> read() throws IOException {
    if (Files.notExists(path)) {
      return Optional.empty();
    }
    try {
      Stored stored = Json.read(Files.readAllBytes(path), Stored.class);
      if (stored.version() < 1 || stored.version() > version) {
        throw new IOException(
            path + " has format version " + stored.version() + "; this program reads " + version);
      }
      return Optional.of(Json.read(Json.bytes(stored.content()), type));
    } catch (IllegalArgumentException e) {
      throw new IOException(path + " is damaged: " + e.getMessage(), e);
    }
  }

  /** Returns once the content is on disk. */
  public void write(T content) throws IOException {
    Path draft = path.resolveSibling(path.getFileName() + ".tmp");
    try {
      Files.write(draft, Json.bytes(new Stored(version, Json.MAPPER.valueToTree(content))));
      replace(draft, path);
    } catch (IOException e) {
      if (Files.isRegularFile(draft)) {
        Files.delete(draft); // It would keep a full disk full.
      }
      throw e;
    }
  }

  /** Puts a finished file in the place of another, atomically and durably. */
  public static void replace(Path draft, Path target) throws IOException {
    try (FileChannel file = FileChannel.open(draft, WRITE)) {
      file.force(true);
    }
    Files.move(draft, target, ATOMIC_MOVE);
    try (FileChannel directory = FileChannel.open(target.toAbsolutePath().getParent(), READ)) {
      directory.force(true);
    }
  }
}
