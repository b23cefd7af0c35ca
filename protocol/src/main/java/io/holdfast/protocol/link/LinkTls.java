package io.holdfast.protocol.link;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.NamedParameterSpec;
import java.util.HexFormat;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;

/**
 * Mutual TLS with no certificates to hand out: every holder of the cluster secret derives the same
 * Ed25519 key and self-signed certificate from it, and trusts that one alone.
 *
 * <p>It starts after a link's own handshake. A TLS server shows its certificate to whoever asks,
 * and this one would let a stranger test guesses at the secret offline.
 */
final class LinkTls {
  private static final String ALGORITHM = "Ed25519";
  private static final String PROTOCOL = "TLSv1.3";
  private static final int CLOSE_TIMEOUT_MILLIS = 100;

  // The DER tags that a certificate needs (X.690), and the two object identifiers.
  private static final int INTEGER = 0x02;
  private static final int BIT_STRING = 0x03;
  private static final int UTF8_STRING = 0x0c;
  private static final int UTC_TIME = 0x17;
  private static final int GENERALIZED_TIME = 0x18;
  private static final int SEQUENCE = 0x30;
  private static final int SET = 0x31;
  private static final byte[] ED25519 = HexFormat.of().parseHex("06032b6570");
  private static final byte[] COMMON_NAME = HexFormat.of().parseHex("0603550403");

  private final SSLContext context;

  LinkTls(ClusterSecret secret) {
    try {
      KeyPair keys = keysFrom(secret.derive("link tls", new byte[0]));
      char[] noPassword = {};
      KeyStore store = KeyStore.getInstance("JKS"); // In memory; PKCS12 would stretch a password.
      store.load(null, noPassword);
      store.setKeyEntry("link", keys.getPrivate(), noPassword, new Certificate[] {certify(keys)});
      KeyManagerFactory own =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      own.init(store, noPassword);
      TrustManagerFactory trusted = TrustManagerFactory.getInstance("PKIX");
      trusted.init(store);
      context = SSLContext.getInstance(PROTOCOL);
      context.init(own.getKeyManagers(), trusted.getTrustManagers(), null);
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("this Java runtime lacks TLS 1.3 with Ed25519", e);
    }
  }

  void start(Channel channel, boolean dialer) {
    SSLEngine engine = context.createSSLEngine();
    engine.setUseClientMode(dialer);
    engine.setNeedClientAuth(true);
    engine.setEnabledProtocols(new String[] {PROTOCOL});
    SslHandler handler = new SslHandler(engine);
    handler.setCloseNotifyFlushTimeoutMillis(CLOSE_TIMEOUT_MILLIS);
    channel.pipeline().addFirst(handler);
  }

  /** An Ed25519 private key is any 32 bytes, but Java tells the public key only of one it draws. */
  private static KeyPair keysFrom(byte[] seed) throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance(ALGORITHM);
    generator.initialize(
        NamedParameterSpec.ED25519,
        new SecureRandom() {
          @Override
          public void nextBytes(byte[] bytes) {
            System.arraycopy(seed, 0, bytes, 0, bytes.length);
          }
        });
    return generator.generateKeyPair();
  }

  /** The smallest X.509 certificate (RFC 5280, 4.1). It never expires, and has no random part. */
  private static Certificate certify(KeyPair keys) throws GeneralSecurityException {
    byte[] algorithm = der(SEQUENCE, ED25519);
    byte[] name = der(SEQUENCE, der(SET, der(SEQUENCE, COMMON_NAME, der(UTF8_STRING, "holdfast"))));
    byte[] validity =
        der(SEQUENCE, der(UTC_TIME, "700101000000Z"), der(GENERALIZED_TIME, "99991231235959Z"));
    byte[] serial = der(INTEGER, new byte[] {1});
    byte[] body =
        der(SEQUENCE, serial, algorithm, name, validity, name, keys.getPublic().getEncoded());
    Signature signer = Signature.getInstance(ALGORITHM);
    signer.initSign(keys.getPrivate());
    signer.update(body);
    byte[] signed = der(SEQUENCE, body, algorithm, der(BIT_STRING, new byte[1], signer.sign()));
    return CertificateFactory.getInstance("X.509")
        .generateCertificate(new ByteArrayInputStream(signed));
  }

  private static byte[] der(int tag, String text) {
    return der(tag, text.getBytes(US_ASCII));
  }

  /** One element, of under 256 bytes. */
  private static byte[] der(int tag, byte[]... parts) {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    for (byte[] part : parts) {
      content.writeBytes(part);
    }
    ByteArrayOutputStream element = new ByteArrayOutputStream();
    element.write(tag);
    if (content.size() > 127) {
      element.write(0x81);
    }
    element.write(content.size());
    element.writeBytes(content.toByteArray());
    return element.toByteArray();
  }
}
