package io.holdfast.protocol;

import java.net.InetAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/**
 * The interface a server listens on, and where others are told to reach it.
 *
 * @param announcedPort what its main port is mapped to, or 0 if it is not mapped
 */
public record Binding(InetAddress bind, String announcedHost, int announcedPort) {
  public static final String DEFAULT_BIND = "127.0.0.1";

  /**
   * Applies the rules for {@code --bind} and {@code --announce}. It may wait for DNS.
   *
   * @throws IllegalArgumentException with one line for the operator
   */
  public static Binding of(
      String typed, @Nullable String announce, Credentials credentials, boolean inCluster) {
    String bind = oneHost(typed);
    InetAddress address;
    try {
      address = InetAddress.getByName(bind);
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException("--bind " + bind + " is not a known host", e);
    }
    credentials.checkBind(address, inCluster);
    if (announce == null && inCluster && address.isAnyLocalAddress()) {
      throw new IllegalArgumentException(
          "--bind "
              + bind
              + " names no one address: say with --announce how others reach this host");
    }
    if (announce == null) {
      return new Binding(address, bind, 0);
    }
    boolean hasPort = announce.matches("[^:]*:[^:]*|\\[.*]:.*"); // A bare IPv6 address has more.
    try {
      Address given = Address.parse(hasPort ? announce : announce + ":1");
      return new Binding(address, given.host(), hasPort ? given.port() : 0);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("--announce " + announce + ": " + e.getMessage(), e);
    }
  }

  /**
   * Reads valkey.conf's forms too: {@code *} and {@code ::*} are every interface, and a dash marks
   * an address as optional. The optional IPv6 twin that ends its usual lines is left out.
   */
  private static String oneHost(String typed) {
    String host = typed.replaceFirst("[\\s,]+-::[1*]$", "").replaceFirst("^-(?=.)", "");
    if (host.matches(".*[\\s,].*")) {
      throw new IllegalArgumentException(
          "--bind "
              + typed
              + " names several addresses, and a server listens on one: choose it, or give * for all");
    }
    return switch (host) {
      case "*" -> "0.0.0.0";
      case "::*" -> "::";
      default -> host;
    };
  }

  /** Where others reach the main port. */
  public Address announced(int port) {
    return announced(port, port);
  }

  /** Where they reach another, which must be mapped at the same distance from the main one. */
  public Address announced(int mainPort, int port) {
    return new Address(announcedHost, announcedPort == 0 ? port : announcedPort + port - mainPort);
  }
}
