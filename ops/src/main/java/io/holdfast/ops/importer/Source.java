package io.holdfast.ops.importer;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Tls;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** The server to copy, from a URL. With no {@code database}, all are meant. */
record Source(Address address, boolean tls, @Nullable String user, @Nullable Integer database) {
  private static final int REDIS_PORT = 6379;
  private static final Pattern URL =
      Pattern.compile(
          "(?i)(?:(?<scheme>rediss?|valkeys?)://)?(?:(?<user>.*)@)?"
              + "(?<host>\\[.+]|[^:/]+)(?::(?<port>\\d{1,5}))?(?:/(?<database>\\d{1,5})?)?");

  /** No message repeats the URL, which may hold a password. */
  static Source parse(String text) {
    Matcher url = URL.matcher(text.strip());
    if (!url.matches()) {
      throw new Failure("the source must be of the form redis://[user@]host[:port][/database]");
    }
    String user = url.group("user");
    if (user != null && user.contains(":")) {
      throw new Failure(
          "anyone can read a password in a URL; set HOLDFAST_SOURCE_PASSWORD, or name a file with"
              + " --source-password-file");
    }
    String port = url.group("port");
    String database = url.group("database");
    return new Source(
        Address.parse(url.group("host") + ":" + (port == null ? REDIS_PORT : port)),
        String.valueOf(url.group("scheme")).toLowerCase(Locale.ROOT).matches("rediss|valkeys"),
        user,
        database == null ? null : Integer.valueOf(database));
  }

  ServerConnection open(String password, Duration timeout) throws IOException {
    var server = ServerConnection.open(socket(), address.host(), address.port(), timeout, null);
    try {
      if (!password.isEmpty() && user != null) {
        server.call("AUTH", user, password);
      } else if (!password.isEmpty()) {
        server.call("AUTH", password);
      }
      server.call("PING");
      return server;
    } catch (ServerException e) {
      server.close();
      throw new Failure(
          "%s refused us (%s); its password goes in HOLDFAST_SOURCE_PASSWORD"
              .formatted(address, e.getMessage()),
          e);
    }
  }

  private Socket socket() throws IOException {
    if (!tls) {
      return new Socket();
    }
    return Tls.socket(SSLSocketFactory.getDefault());
  }
}
