package io.holdfast.ops.importer;

import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Address;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The server to copy. With no {@code database}, all are meant. */
record SourceUrl(Address address, boolean tls, @Nullable String user, @Nullable Integer database) {
  private static final int REDIS_PORT = 6379;
  private static final Pattern URL =
      Pattern.compile(
          "(?i)(?:(?<scheme>rediss?|valkeys?)://)?(?:(?<user>.*)@)?"
              + "(?<host>\\[.+]|[^:/]+)(?::(?<port>\\d{1,5}))?(?:/(?<database>\\d{1,5})?)?");

  /** No message repeats the URL, which may hold a password. */
  static SourceUrl parse(String text) {
    Matcher url = URL.matcher(text.strip());
    if (!url.matches()) {
      throw new Failure(
          "the source must be a file that exists, or redis://[user@]host[:port][/database]");
    }
    String user = url.group("user");
    if (user != null && user.contains(":")) {
      throw new Failure(
          "anyone can read a password in a URL; set HOLDFAST_SOURCE_PASSWORD, or name a file with"
              + " --source-password-file");
    }
    String port = url.group("port");
    String database = url.group("database");
    return new SourceUrl(
        Address.parse(url.group("host") + ":" + (port == null ? REDIS_PORT : port)),
        String.valueOf(url.group("scheme")).toLowerCase(Locale.ROOT).matches("rediss|valkeys"),
        user,
        database == null ? null : Integer.valueOf(database));
  }
}
