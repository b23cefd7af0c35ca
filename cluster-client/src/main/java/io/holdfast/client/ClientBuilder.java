package io.holdfast.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.protocol.Address;
import java.net.URLDecoder;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The settings of a client. Get one from {@link HoldfastClient#builder}. */
public final class ClientBuilder {
  private static final int DEFAULT_PORT = 6379;
  private static final Duration LONGEST_TIMEOUT = Duration.ofDays(365);
  private static final Pattern URI =
      Pattern.compile(
          "(?:(?:holdfast|valkey|redis)(?<tls>s)?://|(?!.*://))"
              + "(?:(?<login>.*)@)?(?<hosts>[^/?@]+)"
              + "(?:/(?<database>\\d{1,9})?)?(?:\\?master=(?<master>[^&]+))?",
          Pattern.CASE_INSENSITIVE);

  private final List<Address> seeds = new ArrayList<>();
  private String user = "default";
  private @Nullable String password;
  private @Nullable String sentinelPassword;
  private @Nullable String masterName;
  private int database;
  private @Nullable SSLContext tls;
  private Duration timeout = Duration.ofSeconds(10);

  ClientBuilder(String uri) {
    Matcher parts = URI.matcher(uri.strip());
    if (!parts.matches()) {
      // The text is not repeated, since it may hold a password.
      throw new IllegalArgumentException(
          "the URI is not of the form"
              + " holdfast[s]://[[user]:password@]host:port[,host:port...][/database][?master=name]");
    }
    for (String host : parts.group("hosts").split(",", -1)) {
      boolean hasPort = host.lastIndexOf(':') > host.lastIndexOf(']');
      seeds.add(Address.parse(hasPort ? host : host.strip() + ":" + DEFAULT_PORT));
    }
    String login = parts.group("login");
    if (login != null) {
      int colon = login.indexOf(':');
      user = colon > 0 ? decode(login.substring(0, colon)) : user;
      password = decode(login.substring(colon + 1));
    }
    if (parts.group("database") != null) {
      database = Integer.parseInt(parts.group("database"));
    }
    if (parts.group("master") != null) {
      masterName = decode(parts.group("master"));
    }
    if (parts.group("tls") != null) {
      tls = defaultTls();
    }
  }

  /** Sets the default user's password. */
  public ClientBuilder password(String password) {
    return login("default", password);
  }

  /** Sets the user and password. */
  public ClientBuilder login(String user, String password) {
    this.user = user;
    this.password = password;
    return this;
  }

  /** Sets the password of Valkey or Redis sentinels, if it is not that of their nodes. */
  public ClientBuilder sentinelPassword(String password) {
    this.sentinelPassword = password;
    return this;
  }

  /** Chooses among the masters of Valkey or Redis sentinels that watch more than one. */
  public ClientBuilder masterName(String name) {
    this.masterName = name;
    return this;
  }

  /** Uses TLS with this context's trust and keys. Host names are always checked. */
  public ClientBuilder tls(SSLContext context) {
    this.tls = context;
    return this;
  }

  /** Sets how long connecting, and each call with its retries, may take. The default is 10 s. */
  public ClientBuilder timeout(Duration timeout) {
    this.timeout = checked(timeout);
    return this;
  }

  /**
   * Connects, and returns once the client knows where the keys are.
   *
   * @throws UnavailableException if no server tells it within the timeout
   * @throws ServerException if the password is refused
   */
  public HoldfastClient<String> connect() {
    Settings settings =
        new Settings(
            List.copyOf(seeds),
            user,
            password,
            sentinelPassword,
            masterName,
            database,
            tls,
            timeout);
    return new HoldfastClient<>(Engine.start(settings), Codec.STRING, timeout.toNanos(), false);
  }

  static Duration checked(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero() || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
      throw new IllegalArgumentException("the timeout must be over 0 s and at most a year");
    }
    return timeout;
  }

  /** In a URI, unlike a form, a plus sign stands for itself. */
  private static String decode(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }

  private static SSLContext defaultTls() {
    try {
      return SSLContext.getDefault();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("this JVM's default TLS settings are not usable", e);
    }
  }
}
