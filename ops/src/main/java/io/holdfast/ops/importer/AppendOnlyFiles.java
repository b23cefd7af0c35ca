package io.holdfast.ops.importer;

import io.holdfast.ops.terminal.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the manifest of an append-only directory, which Redis 7 and Valkey keep. */
final class AppendOnlyFiles {
  private static final String MANIFEST = ".manifest";
  private static final Pattern LINE =
      Pattern.compile(
          "file (?:\"(?<quoted>[^\"/]+)\"|(?<plain>[^ /]+)) seq \\d+ type (?<type>[bhi])\\b.*");

  private AppendOnlyFiles() {}

  /** The files to load, in order: those of a directory or a manifest, or else the one given. */
  static List<Path> of(Path path) throws IOException {
    if (Files.isDirectory(path)) {
      return listed(manifestIn(path));
    }
    return path.toString().endsWith(MANIFEST) ? listed(path) : List.of(path);
  }

  private static Path manifestIn(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      List<Path> found = files.filter(file -> file.toString().endsWith(MANIFEST)).toList();
      if (found.size() != 1) {
        throw new Failure(
            "%s holds %d manifests; give an RDB file, an append-only directory or its manifest"
                .formatted(directory, found.size()));
      }
      return found.getFirst();
    }
  }

  private static List<Path> listed(Path manifest) throws IOException {
    List<Path> files = new ArrayList<>();
    for (String text : Files.readAllLines(manifest)) {
      Matcher line = LINE.matcher(text.strip());
      if (text.isBlank() || text.startsWith("#")) {
        continue;
      }
      if (!line.matches()) {
        throw new Failure(manifest + " has a line that names no file: " + text);
      }
      String plain = line.group("plain");
      Path file = manifest.resolveSibling(plain != null ? plain : line.group("quoted"));
      switch (line.group("type")) {
        case "b" -> files.addFirst(file);
        case "i" -> files.add(file);
        default -> {} // History, which the base has replaced.
      }
    }
    if (files.isEmpty()) {
      throw new Failure(manifest + " names no file");
    }
    return files;
  }
}
