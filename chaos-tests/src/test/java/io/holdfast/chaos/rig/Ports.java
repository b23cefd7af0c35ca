package io.holdfast.chaos.rig;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * Free loopback ports. They lie below the kernel's ephemeral range, so that no outgoing connection
 * takes one while its server is down.
 */
public final class Ports {
  private static final int FIRST = 21_000;
  private static final int COUNT = 1000;
  private static final AtomicInteger NEXT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(COUNT));

  private Ports() {}

  /** A port for a server, with the two that follow from it (+1000 and +2000) free as well. */
  public static int next() {
    return IntStream.generate(() -> FIRST + NEXT.getAndIncrement() % COUNT)
        .limit(COUNT)
        .filter(port -> isFree(port) && isFree(port + 1000) && isFree(port + 2000))
        .findFirst()
        .orElseThrow();
  }

  public static boolean isFree(int port) {
    try (var _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
