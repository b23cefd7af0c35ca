package io.holdfast.node.lua;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.holdfast.node.command.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * This platform's build of Lua 5.1, loaded from the class path.
 *
 * <p>The system's loader takes only files, and hardened hosts let none run from a directory that a
 * service can write to. So on Linux the file is one in memory. Elsewhere, or where that is
 * forbidden, it is a temporary one.
 *
 * @param hashShift see {@link StringHash}
 */
record NativeLibrary(SymbolLookup symbols, int hashShift) {
  private static final int MFD_CLOEXEC = 1;

  private static @Nullable NativeLibrary loaded;

  /**
   * Loads the library at the first call that succeeds. Call it before any class that needs Lua is
   * initialised, since a class whose initialiser has failed stays unusable.
   *
   * @throws CommandException if Lua cannot be loaded
   */
  static synchronized NativeLibrary get() {
    if (loaded == null) {
      try {
        byte[] image = read();
        int hashShift = StringHash.widen(image);
        loaded = new NativeLibrary(load(image), hashShift);
      } catch (IOException e) {
        throw CommandException.error("this node cannot load Lua: " + e.getMessage());
      }
    }
    return loaded;
  }

  private static SymbolLookup load(byte[] image) throws IOException {
    try {
      return loadFromMemory(image);
    } catch (IOException | IllegalArgumentException notFromMemory) {
      try {
        return loadFromTemporaryFile(image);
      } catch (IOException | IllegalArgumentException e) {
        throw new IOException(
            "%s, and %s must then be writable and not mounted noexec (%s); set java.io.tmpdir"
                .formatted(notFromMemory.getMessage(), System.getProperty("java.io.tmpdir"), e),
            e);
      }
    }
  }

  /** The file stays open once loaded, because the loader knows the library by that path. */
  private static SymbolLookup loadFromMemory(byte[] image) throws IOException {
    int descriptor;
    try (Arena arena = Arena.ofConfined()) {
      descriptor =
          call(
              "memfd_create",
              FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT),
              arena.allocateFrom("holdfast-lua"),
              MFD_CLOEXEC);
    }
    if (descriptor < 0) {
      throw new IOException("the system refuses memfd_create");
    }
    try {
      return writeAndLoad(Path.of("/proc/self/fd/" + descriptor), image);
    } catch (IOException | IllegalArgumentException e) {
      call("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), descriptor);
      throw e;
    }
  }

  private static SymbolLookup loadFromTemporaryFile(byte[] image) throws IOException {
    Path file = Files.createTempFile("holdfast-lua", null);
    try {
      return writeAndLoad(file.toAbsolutePath(), image);
    } finally {
      Files.delete(file);
    }
  }

  /** By name: given a path, the JDK would follow its link, which for a memfd leads nowhere. */
  private static SymbolLookup writeAndLoad(Path file, byte[] image) throws IOException {
    Files.write(file, image);
    return SymbolLookup.libraryLookup(file.toString(), Arena.global());
  }

  private static int call(String name, FunctionDescriptor type, Object... arguments)
      throws IOException {
    Linker linker = Linker.nativeLinker();
    MemorySegment function =
        linker
            .defaultLookup()
            .find(name)
            .orElseThrow(() -> new IOException("the system has no " + name));
    try {
      return (int) linker.downcallHandle(function, type).invokeWithArguments(arguments);
    } catch (Throwable e) {
      throw new IOException(name + " failed", e);
    }
  }

  private static byte[] read() throws IOException {
    String processor = System.getProperty("os.arch", "");
    String stem =
        switch (processor) {
          case "amd64", "x86_64" -> "liblua5164";
          case "aarch64" -> "liblua51arm64";
          default -> throw new IOException("there is no build of it for " + processor);
        };
    return read(stem + (System.getProperty("os.name", "").startsWith("Mac") ? ".dylib" : ".so"));
  }

  static byte[] read(String name) throws IOException {
    try (InputStream bytes = NativeLibrary.class.getResourceAsStream("/" + name)) {
      if (bytes == null) {
        throw new IOException(name + " is not on the class path");
      }
      return bytes.readAllBytes();
    }
  }
}
