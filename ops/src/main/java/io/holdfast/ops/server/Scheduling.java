package io.holdfast.ops.server;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * Asks Linux for short turns on the processor. Where cores are few, a request or a heartbeat would
 * otherwise stand behind the JIT compiler for milliseconds.
 *
 * <p>This has an effect since Linux 6.12. It needs no privilege, changes no thread's share, and is
 * inherited by new threads.
 */
final class Scheduling {
  private static final long TURN_NANOS = 200_000;

  /** Of {@code struct sched_attr}. */
  private static final long BYTES = 48;

  private static final long RUNTIME = 24;

  /** The number of {@code sched_setattr}, which glibc does not wrap. The next is its getter. */
  private static final Map<String, Long> SET_ATTRIBUTES =
      Map.of("Linux amd64", 314L, "Linux aarch64", 274L);

  private final long set;
  private final MethodHandle syscall;

  private Scheduling(long set) {
    this.set = set;
    Linker linker = Linker.nativeLinker();
    syscall =
        linker.downcallHandle(
            linker.defaultLookup().findOrThrow("syscall"),
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
            Linker.Option.firstVariadicArg(1));
  }

  /** A system that cannot do it, or does not allow it, is left as it is. */
  static void shortenTurns() {
    Long set =
        SET_ATTRIBUTES.get(System.getProperty("os.name") + " " + System.getProperty("os.arch"));
    if (set == null) {
      return;
    }
    try (DirectoryStream<Path> threads = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
      threads.forEach(new Scheduling(set)::adjust);
    } catch (IOException _) {
      // There is no /proc.
    }
  }

  private void adjust(Path thread) {
    long id = Long.parseLong(thread.getFileName().toString());
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment attributes = arena.allocate(BYTES, Long.BYTES);
      if (call(set + 1, id, attributes, BYTES)) {
        attributes.set(JAVA_LONG, RUNTIME, TURN_NANOS);
        call(set, id, attributes, 0);
      }
    }
  }

  private boolean call(long number, long thread, MemorySegment attributes, long size) {
    try {
      return (long) syscall.invokeExact(number, thread, attributes.address(), size, 0L) == 0;
    } catch (Throwable e) {
      throw new LinkageError("syscall", e);
    }
  }
}
