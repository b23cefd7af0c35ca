package io.holdfast.node.lua;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;

/** Loads this platform's build of Lua 5.1 from the class path. */
final class NativeLibrary {
  private NativeLibrary() {}

  static SymbolLookup load() {
    String name = fileName(System.getProperty("os.name", ""), System.getProperty("os.arch", ""));
    try (InputStream bytes = NativeLibrary.class.getResourceAsStream("/" + name)) {
      if (bytes == null) {
        throw new IllegalStateException(name + " is not on the class path");
      }
      // The system's loader takes only files. This one is private, and needless once mapped.
      Path file = Files.createTempFile("holdfast-", name);
      try {
        Files.write(file, bytes.readAllBytes());
        return SymbolLookup.libraryLookup(file, Arena.global());
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot unpack Lua into the temporary directory", e);
    }
  }

  private static String fileName(String system, String processor) {
    String stem =
        switch (processor) {
          case "amd64", "x86_64" -> "liblua5164";
          case "aarch64" -> "liblua51arm64";
          default -> throw new IllegalStateException("no build of Lua for " + processor);
        };
    return stem + (system.startsWith("Mac") ? ".dylib" : ".so");
  }
}
