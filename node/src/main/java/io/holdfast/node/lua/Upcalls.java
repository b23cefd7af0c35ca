package io.holdfast.node.lua;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The three C functions through which Lua calls Java. All interpreters share them, so that a new
 * one starts on compiled code; each is known by the number it gave Lua as the allocator's data.
 */
final class Upcalls {
  static final long FUNCTION = stub("function", FunctionDescriptor.of(JAVA_INT, JAVA_LONG));
  static final long HOOK = stub("hook", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG));
  static final long ALLOCATOR =
      stub(
          "allocator",
          FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

  private static volatile @Nullable Interpreter[] interpreters = new Interpreter[0];

  private Upcalls() {}

  static synchronized int add(Interpreter interpreter) {
    int number = Arrays.asList(interpreters).indexOf(null);
    if (number < 0) {
      number = interpreters.length;
      interpreters = Arrays.copyOf(interpreters, number + 1);
    }
    interpreters[number] = interpreter;
    return number;
  }

  static synchronized void remove(int number) {
    interpreters[number] = null;
  }

  static int function(long thread) {
    return numbered(Threads.allocatorData(thread)).onCall(thread);
  }

  static void hook(long thread, long unusedRecord) {
    numbered(Threads.allocatorData(thread)).onHook(thread);
  }

  static long allocator(long data, long block, long oldSize, long newSize) {
    return numbered(data).onAllocate(block, oldSize, newSize);
  }

  private static Interpreter numbered(long number) {
    return requireNonNull(interpreters[(int) number]);
  }

  private static long stub(String method, FunctionDescriptor type) {
    try {
      MethodHandle target =
          MethodHandles.lookup().findStatic(Upcalls.class, method, type.toMethodType());
      return Linker.nativeLinker().upcallStub(target, type, Arena.global()).address();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(method, e);
    }
  }
}
