package io.holdfast.ops.backup;

import com.fasterxml.jackson.databind.JsonNode;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.VersionedFile;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.SlotRange;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.CRC32C;

/**
 * What a backup holds. It is written last, so a directory without one holds no whole backup.
 *
 * <pre>
 * manifest.json: {"version": 1, "content": {"backup": this record, "crc32c": of its JSON}}
 * shard-N.resp:  commands without keys; then HF.AT db 0 and the commands for that database's keys, ...
 * </pre>
 *
 * @param takenAt when the first shard's snapshot began, in epoch milliseconds
 * @param level the {@link FormatLevel} that it takes to understand the shards' commands
 * @param memory how many bytes of {@code maxmemory} the data took
 */
record Manifest(long takenAt, int level, long memory, UsersAndSettings shared, List<Part> parts) {
  static final String FILE = "manifest.json";

  private static final int VERSION = 1;

  /**
   * One shard's file.
   *
   * @param keys how many there are in each database
   */
  record Part(String shard, List<SlotRange> slots, List<Long> keys, long bytes, long crc32c) {}

  private record Sealed(JsonNode backup, long crc32c) {}

  /** The file of the part at this index. */
  static Path fileOf(Path dir, int part) {
    return dir.resolve("shard-" + (part + 1) + ".resp");
  }

  /** Throws {@link Failure} unless it is there, whole and of a release that this one can read. */
  static Manifest read(Path dir) throws IOException {
    Sealed sealed =
        file(dir)
            .read()
            .orElseThrow(
                () ->
                    new Failure(dir + " holds no backup, or an unfinished one: it has no " + FILE));
    byte[] json = Json.bytes(sealed.backup());
    if (checksum(json) != sealed.crc32c()) {
      throw new Failure(dir.resolve(FILE) + " is damaged: it does not match its checksum");
    }
    Manifest manifest = Json.read(json, Manifest.class);
    if (manifest.level() > FormatLevel.HIGHEST) {
      throw new Failure(dir + " was taken from a later release; restore it with that one");
    }
    return manifest;
  }

  void write(Path dir) throws IOException {
    JsonNode backup = Json.MAPPER.valueToTree(this);
    file(dir).write(new Sealed(backup, checksum(Json.bytes(backup))));
  }

  Instant time() {
    return Instant.ofEpochSecond(takenAt / 1000);
  }

  long keys() {
    return keysByDatabase().values().stream().mapToLong(Long::longValue).sum();
  }

  /** Those that have any. */
  SortedMap<Integer, Long> keysByDatabase() {
    SortedMap<Integer, Long> keys = new TreeMap<>();
    for (Part part : parts) {
      for (int db = 0; db < part.keys().size(); db++) {
        keys.merge(db, part.keys().get(db), Long::sum);
      }
    }
    keys.values().removeIf(count -> count == 0);
    return keys;
  }

  long bytes() {
    return parts.stream().mapToLong(Part::bytes).sum();
  }

  private static VersionedFile<Sealed> file(Path dir) {
    return new VersionedFile<>(dir.resolve(FILE), VERSION, Sealed.class);
  }

  private static long checksum(byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return crc.getValue();
  }
}
