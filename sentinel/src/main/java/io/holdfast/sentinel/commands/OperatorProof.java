package io.holdfast.sentinel.commands;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Credentials;
import java.util.HexFormat;

/**
 * Shows a sentinel that a client holds the cluster secret, without sending it. Commands that can
 * lose data or change the group ask for this, since every application has the password.
 */
public final class OperatorProof {
  static final String LABEL = "operator";

  private OperatorProof() {}

  /** Throws {@link io.holdfast.client.ServerException} if the secret is wrong. */
  public static void present(ServerConnection sentinel, Credentials credentials) {
    byte[] challenge = sentinel.call("HOLDFAST", "CHALLENGE").asBytes();
    sentinel.call(
        "HOLDFAST",
        "PROVE",
        HexFormat.of().formatHex(credentials.clusterSecret().derive(LABEL, challenge)));
  }
}
