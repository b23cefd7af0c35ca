package io.holdfast.ops.terminal;

import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.CompletableFuture;

/**
 * Turns the signals that end a process into a request that it stop.
 *
 * <p>A shutdown hook would not do: it races the libraries' own hooks, cannot choose the exit
 * status, and deadlocks if a thread it waits for calls {@code System.exit}. The JDK keeps {@code
 * sun.misc.Signal} for this purpose (JEP 260); reflection spares us a warning that javac will not
 * suppress.
 */
public final class Signals {
  private static final int INTERRUPTED_STATUS = 130;

  private Signals() {}

  /** Completes at SIGTERM, SIGHUP or Ctrl-C. A further Ctrl-C ends the process at once. */
  public static CompletableFuture<Boolean> stopRequest() {
    var request = new CompletableFuture<Boolean>();
    on("TERM", () -> request.complete(true));
    on("HUP", () -> request.complete(true));
    on(
        "INT",
        () -> {
          if (!request.complete(true)) {
            System.exit(INTERRUPTED_STATUS);
          }
        });
    return request;
  }

  /** For a child, to which the terminal also sends what is meant for its parent. */
  public static void ignoreTerminal() {
    on("INT", () -> {});
    on("HUP", () -> {});
  }

  private static void on(String name, Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      var run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance(name),
              MethodHandleProxies.asInterfaceInstance(
                  handler, MethodHandles.dropArguments(run, 0, signal)));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot handle SIG" + name, e);
    }
  }
}
