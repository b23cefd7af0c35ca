package io.holdfast.sentinel.commands;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.link.ClusterSecret;
import java.util.HexFormat;

/**
 * Shows a sentinel that a client holds the cluster secret, without sending it. Commands that can
 * lose data or change the group ask for this, since every application has the password.
 */
public final class OperatorProof {
  static final String LABEL = "operator";

  private OperatorProof() {}

  /** Throws {@link ServerException} if the secret is wrong. */
  public static void present(ServerConnection sentinel, Credentials credentials) {
    present(sentinel, credentials.clusterSecret());
  }

  private static void present(ServerConnection sentinel, ClusterSecret secret) {
    byte[] challenge = sentinel.call("HOLDFAST", "CHALLENGE").asBytes();
    try {
      sentinel.call("HOLDFAST", "PROVE", HexFormat.of().formatHex(secret.derive(LABEL, challenge)));
    } catch (ServerException e) {
      ClusterSecret old = secret.old();
      if (old == null) {
        throw e;
      }
      present(sentinel, old);
    }
  }
}
