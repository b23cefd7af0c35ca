package io.holdfast.node.importing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The files that Redis would load from a node's directory, and that a node does not. */
public final class ForeignFiles {
  private ForeignFiles() {}

  /** A line for each that is there. */
  public static List<String> advice(Path directory) {
    return Stream.of("dump.rdb", "appendonlydir", "appendonly.aof")
        .map(directory::resolve)
        .filter(Files::exists)
        .map(
            file ->
                "%1$s is Redis's or Valkey's, and is not loaded. To bring its data in, run: holdfast import %1$s"
                        .formatted(file)
                    + " (with --into HOST:PORT for a stand-alone node), and then move it away")
        .toList();
  }
}
