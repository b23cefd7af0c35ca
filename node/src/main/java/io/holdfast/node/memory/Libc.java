package io.holdfast.node.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** The C library's memory calls and its {@code raise}, on 64-bit Linux and macOS. */
public final class Libc {
  private static final boolean LINUX = System.getProperty("os.name", "").equals("Linux");
  private static final int PROT_NONE = 0;
  private static final int PROT_READ_WRITE = 3;
  private static final int MAP_PRIVATE_ANONYMOUS = LINUX ? 0x22 : 0x1002;
  private static final int MADV_RELEASE = LINUX ? 4 /* DONTNEED */ : 7 /* FREE_REUSABLE */;
  private static final int MADV_HUGEPAGE = 14;
  private static final int MADV_NOHUGEPAGE = 15;

  private static final FunctionDescriptor RANGE_AND_FLAG =
      FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT);
  private static final MethodHandle MMAP =
      link(
          "mmap",
          FunctionDescriptor.of(
              JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG));
  private static final MethodHandle MUNMAP =
      link("munmap", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG));
  private static final MethodHandle MPROTECT = link("mprotect", RANGE_AND_FLAG);
  private static final MethodHandle MADVISE = link("madvise", RANGE_AND_FLAG);
  private static final MethodHandle REALLOC =
      link("realloc", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final MethodHandle FREE = link("free", FunctionDescriptor.ofVoid(JAVA_LONG));
  private static final MethodHandle GETPAGESIZE =
      link("getpagesize", FunctionDescriptor.of(JAVA_INT));

  private static final MethodHandle RAISE = link("raise", FunctionDescriptor.ofVoid(JAVA_INT));
  private static final MethodHandle EXIT = link("_exit", FunctionDescriptor.ofVoid(JAVA_INT));
  private static final int SIGKILL = 9;

  private Libc() {}

  /** Ends the process now. {@link Runtime#halt} first waits 300 ms for threads in system calls. */
  public static void killSelf() {
    try {
      RAISE.invokeExact(SIGKILL);
      EXIT.invokeExact(128 + SIGKILL); // A container's first process is immune to its own signals.
    } catch (Throwable e) {
      throw new LinkageError("raise", e);
    }
  }

  /** Takes address space and no memory. It cannot be touched before {@link #commit}. */
  static long reserve(long bytes) {
    long address;
    try {
      address = (long) MMAP.invokeExact(0L, bytes, PROT_NONE, MAP_PRIVATE_ANONYMOUS, -1, 0L);
    } catch (Throwable e) {
      throw new LinkageError("mmap", e);
    }
    if (address == -1) {
      throw refused(bytes);
    }
    return address;
  }

  static void commit(long address, long bytes) {
    if (call(MPROTECT, address, bytes, PROT_READ_WRITE) != 0) {
      throw refused(bytes);
    }
  }

  static int pageSize() {
    try {
      return (int) GETPAGESIZE.invokeExact();
    } catch (Throwable e) {
      throw new LinkageError("getpagesize", e);
    }
  }

  /**
   * Gives memory back to the system. The range stays usable, with undefined contents. It must be
   * whole pages: go through {@link SystemPages}.
   */
  static void release(long address, long bytes) {
    call(MADVISE, address, bytes, MADV_RELEASE);
  }

  public static void useHugePages(long address, long bytes, boolean use) {
    if (LINUX) {
      call(MADVISE, address, bytes, use ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    }
  }

  static void unmap(long address, long bytes) {
    try {
      MUNMAP.invokeExact(address, bytes);
    } catch (Throwable e) {
      throw new LinkageError("munmap", e);
    }
  }

  public static long realloc(long address, long bytes) {
    long moved;
    try {
      moved = (long) REALLOC.invokeExact(address, bytes);
    } catch (Throwable e) {
      throw new LinkageError("realloc", e);
    }
    if (moved == 0) {
      throw refused(bytes);
    }
    return moved;
  }

  public static void free(long address) {
    try {
      FREE.invokeExact(address);
    } catch (Throwable e) {
      throw new LinkageError("free", e);
    }
  }

  private static int call(MethodHandle function, long address, long bytes, int flag) {
    try {
      return (int) function.invokeExact(address, bytes, flag);
    } catch (Throwable e) {
      throw new LinkageError("a call to the C library", e);
    }
  }

  private static OutOfMemoryError refused(long bytes) {
    return new OutOfMemoryError("the operating system refused " + bytes + " bytes");
  }

  private static MethodHandle link(String name, FunctionDescriptor descriptor) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), descriptor);
  }
}
