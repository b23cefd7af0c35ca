package io.holdfast.node;

import java.io.IOException;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Ports to listen on later. They lie below those that the system gives to any socket that asks. */
public final class Ports {
  private static final AtomicInteger LAST =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(10_000, 25_000));

  private Ports() {}

  /** Never the same one twice. */
  public static int free() {
    int port;
    do {
      port = LAST.incrementAndGet();
    } while (isTaken(port));
    return port;
  }

  private static boolean isTaken(int port) {
    try (var _ = new ServerSocket(port)) {
      return false;
    } catch (IOException _) {
      return true;
    }
  }
}
