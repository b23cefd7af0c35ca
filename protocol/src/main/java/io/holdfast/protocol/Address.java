package io.holdfast.protocol;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.regex.Pattern;

/** Where a process listens: a host name or IP address, never resolved here, and a port. */
public record Address(String host, int port) {
  private static final Pattern HOST = Pattern.compile("[\\w.:%-]{1,253}");

  public Address {
    if (!HOST.matcher(host).matches()) {
      throw new IllegalArgumentException("'" + host + "' is not a host name or an IP address");
    }
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException("port " + port + " is not between 1 and 65535");
    }
    host = host.toLowerCase(Locale.ROOT);
  }

  /** Reads {@code host:port}, or {@code [::1]:port} for an IPv6 address. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Address parse(String text) {
    String address = text.strip();
    int colon = address.lastIndexOf(':');
    if (colon < 1 || !address.substring(colon + 1).matches("\\d{1,5}")) {
      throw new IllegalArgumentException("'" + address + "' is not of the form host:port");
    }
    return new Address(
        address.substring(0, colon).replaceFirst("^\\[(.*)]$", "$1"),
        Integer.parseInt(address.substring(colon + 1)));
  }

  public Address withPort(int other) {
    return new Address(host, other);
  }

  @JsonValue
  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
