package io.holdfast.protocol;

import java.net.InetAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/** The interface a server listens on, and the host by which others are told to reach it. */
public record Binding(InetAddress bind, String announcedHost) {
  public static final String DEFAULT_BIND = "127.0.0.1";

  /**
   * Applies the rules for {@code --bind} and {@code --announce}. It may wait for DNS.
   *
   * @throws IllegalArgumentException with one line for the operator
   */
  public static Binding of(
      String bind, @Nullable String announce, Credentials credentials, boolean inCluster) {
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
    return new Binding(address, announce == null ? bind : announce);
  }

  public Address announced(int port) {
    return new Address(announcedHost, port);
  }
}
