package io.holdfast.protocol;

import io.netty.channel.Channel;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/**
 * The hosts that reach one server in a way that its operator should know of. A host is listed while
 * it has such a connection, and for two minutes after, so that one which connects briefly and often
 * stays listed. Any thread may use it.
 */
public final class Sightings {
  /** Of each kind. Further hosts are listed as these drop out and they log in again. */
  static final int MOST_HOSTS = 64;

  static final Duration MEMORY = Duration.ofMinutes(2);

  public enum Kind {
    OLD_PASSWORD,
    OLD_SECRET,
    CLEARTEXT;

    /** Its field in {@code INFO}. */
    public String field() {
      return name().toLowerCase(Locale.ROOT) + "_hosts";
    }
  }

  /** One connection's part in the list. End it once. */
  public interface Visit {
    Visit NONE = () -> {};

    void end();

    default void endWith(Channel channel) {
      channel.closeFuture().addListener(closed -> end());
    }
  }

  private final class Host implements Visit {
    private int connections;
    private long leftAt;

    @Override
    public void end() {
      synchronized (Sightings.this) {
        connections--;
        leftAt = nanoTime.getAsLong();
      }
    }

    boolean isForgotten() {
      return connections == 0 && nanoTime.getAsLong() - leftAt > MEMORY.toNanos();
    }
  }

  private final Map<Kind, Map<String, Host>> hosts = new EnumMap<>(Kind.class);
  private final LongSupplier nanoTime;

  Sightings(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
  }

  /** Notes a connection from {@code host}, an IP address. */
  public synchronized Visit begin(Kind kind, String host) {
    Map<String, Host> seen = hosts.computeIfAbsent(kind, absent -> new TreeMap<>());
    if (!seen.containsKey(host)) {
      seen.values().removeIf(Host::isForgotten);
      if (seen.size() == MOST_HOSTS) {
        return Visit.NONE;
      }
    }
    Host visitor = seen.computeIfAbsent(host, absent -> new Host());
    visitor.connections++;
    return visitor;
  }

  /** For each kind that has any hosts, its field and those hosts with commas between. */
  synchronized Map<String, String> fields() {
    Map<String, String> fields = new LinkedHashMap<>();
    hosts.forEach(
        (kind, seen) -> {
          seen.values().removeIf(Host::isForgotten);
          if (!seen.isEmpty()) {
            fields.put(kind.field(), String.join(",", seen.keySet()));
          }
        });
    return fields;
  }

  /** The IP address at the other end. A Unix socket counts as loopback. */
  public static String hostOf(Channel channel) {
    return (channel.remoteAddress() instanceof InetSocketAddress remote
            ? remote.getAddress()
            : NetUtil.LOCALHOST4)
        .getHostAddress();
  }

  /** Whether this is an IP address, and not one of loopback. */
  static boolean isRemote(String host) {
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
    return address != null && !address.isLoopbackAddress();
  }
}
