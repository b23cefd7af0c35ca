package io.holdfast.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.protocol.link.ClusterSecret;
import io.netty.channel.Channel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.security.MessageDigest;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a server asks of those who connect. An empty string means that none is set.
 *
 * @param password the default user's, for clients
 * @param secret the cluster's, for its own processes
 * @param tls null if connections are in the clear
 * @param oldPassword the one that is being replaced, which is still accepted
 * @param oldSecret the same for the secret
 * @param sightings who has used the old ones, or logged in without TLS, at the server that has
 *     these credentials
 */
public record Credentials(
    String password,
    String secret,
    @Nullable Tls tls,
    String oldPassword,
    String oldSecret,
    Sightings sightings) {
  /** The field of {@code INFO} that says what old credentials a server accepts. */
  public static final String ACCEPTS_OLD = "accepts_old";

  public static final Credentials NONE = new Credentials("", "");

  public Credentials(String password, String secret) {
    this(password, secret, null, "", "", new Sightings(System::nanoTime));
  }

  public Credentials with(Tls tls) {
    return new Credentials(password, secret, tls, oldPassword, oldSecret, sightings);
  }

  /** For the time of a rotation. Either may be empty, and one that has not changed is ignored. */
  public Credentials replacing(String oldPassword, String oldSecret) {
    return new Credentials(
        password,
        secret,
        tls,
        oldPassword.equals(password) ? "" : oldPassword,
        oldSecret.equals(secret) ? "" : oldSecret,
        sightings);
  }

  /** Adds TLS, if it is on, to the pipeline of a client's new connection. */
  public void secure(Channel accepted) {
    if (tls != null) {
      accepted.pipeline().addLast(tls.serverHandler(accepted.alloc()));
    }
  }

  /** An unconnected socket for talking to a server that has these credentials. */
  public Socket socket() {
    try {
      return tls == null ? new Socket() : Tls.socket(tls.clientContext().getSocketFactory());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public boolean hasPassword() {
    return !password.isEmpty();
  }

  /** Takes a time that depends on the attempt's length alone. */
  public boolean acceptsPassword(byte[] attempt) {
    return MessageDigest.isEqual(attempt, password.getBytes(UTF_8)) || isOldPassword(attempt);
  }

  private boolean isOldPassword(byte[] attempt) {
    return !oldPassword.isEmpty() && MessageDigest.isEqual(attempt, oldPassword.getBytes(UTF_8));
  }

  /** Notes a client that has logged in from {@code host} with {@code attempt}. */
  public Sightings.Visit noteLogin(String host, boolean defaultUser, byte[] attempt) {
    Sightings.Visit old =
        defaultUser && isOldPassword(attempt)
            ? sightings.begin(Sightings.Kind.OLD_PASSWORD, host)
            : Sightings.Visit.NONE;
    if (tls != null || !Sightings.isRemote(host)) {
      return old;
    }
    Sightings.Visit clear = sightings.begin(Sightings.Kind.CLEARTEXT, host);
    return () -> {
      old.end();
      clear.end();
    };
  }

  /** The fields that {@code INFO} has for a rotation and for the {@link Sightings}. */
  public Map<String, String> infoFields() {
    Map<String, String> fields = sightings.fields();
    if (!oldPassword.isEmpty()) {
      fields.put(ACCEPTS_OLD, "password");
    }
    if (!oldSecret.isEmpty()) {
      fields.merge(ACCEPTS_OLD, "secret", (first, second) -> first + "," + second);
    }
    return fields;
  }

  /**
   * The key of internal links. A cluster on loopback may go without a secret; its password then
   * stands in, so that a link is never an easier way to the data than the front door.
   */
  public ClusterSecret clusterSecret() {
    String old = secret.isEmpty() && oldSecret.isEmpty() ? oldPassword : oldSecret;
    return new ClusterSecret(
        secret.isEmpty() ? password : secret, old.isEmpty() ? null : new ClusterSecret(old));
  }

  /** Throws {@link IllegalArgumentException} if listening there would let strangers in. */
  void checkBind(InetAddress bind, boolean inCluster) {
    if (bind.isLoopbackAddress()) {
      return;
    }
    String exposure = "--bind " + bind.getHostAddress() + " is open to other hosts, so ";
    if (!hasPassword()) {
      throw new IllegalArgumentException(
          exposure
              + "set HOLDFAST_PASSWORD"
              + (inCluster && secret.isEmpty() ? " and HOLDFAST_CLUSTER_SECRET" : ""));
    }
    if (inCluster && secret.isEmpty()) {
      throw new IllegalArgumentException(exposure + "set HOLDFAST_CLUSTER_SECRET");
    }
  }

  @Override
  public String toString() {
    return "Credentials[hidden]";
  }
}
