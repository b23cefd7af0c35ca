package io.holdfast.protocol;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * Loopback ports, for whatever starts servers on this machine. Those handed out lie below the
 * kernel's ephemeral range, so that no outgoing connection takes one while its server is down.
 */
public final class Ports {
  private static final int FIRST = 12_000;

  /** A server's other two ports lie one and two of these above its first. */
  private static final int BAND = 1000;

  private static final int COUNT = 4 * BAND;
  private static final AtomicInteger NEXT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(COUNT));

  private Ports() {}

  /** A port for a server, with the two that follow from it free as well. */
  public static int free() {
    return IntStream.generate(() -> NEXT.getAndIncrement() % COUNT)
        .limit(COUNT)
        .map(n -> FIRST + n / BAND * 3 * BAND + n % BAND)
        .filter(port -> isFree(port) && isFree(port + BAND) && isFree(port + 2 * BAND))
        .findFirst()
        .orElseThrow();
  }

  public static boolean isFree(int port) {
    try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return probe.isBound();
    } catch (IOException taken) {
      return false;
    }
  }
}
