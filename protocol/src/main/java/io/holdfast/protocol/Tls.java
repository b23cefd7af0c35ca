package io.holdfast.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * TLS 1.2 and 1.3 from PEM files: the authorities to trust and, for a server, its own certificate
 * and key. A connection keeps the files that it began with; {@link #reload} affects later ones.
 */
public final class Tls {
  private static final List<String> PROTOCOLS = List.of("TLSv1.3", "TLSv1.2");
  private static final List<String> BORING_SSL_KEYS = List.of("RSA", "EC");
  private static final String CERTIFICATE = "-----BEGIN CERTIFICATE";
  private static final int LONGEST_FILE = 4 << 20;
  private static final int CLOSE_TIMEOUT_MILLIS = 100;

  private record Contexts(SslContext client, @Nullable SslContext server) {}

  /** The authorities; then, for a server, the certificate and the key. */
  private final List<Path> files;

  private List<String> contents;
  private volatile Contexts contexts;

  private Tls(List<Path> files) throws IOException {
    this.files = files;
    this.contents = read(files);
    this.contexts = build(files, contents);
  }

  /** A failure's message is one line for the operator. */
  public static Tls forClient(Path authorities) throws IOException {
    return new Tls(List.of(authorities));
  }

  /** Fails, with one line, unless the key fits the certificate and an authority vouches for it. */
  public static Tls forServer(Path authorities, Path certificate, Path key) throws IOException {
    return new Tls(List.of(authorities, certificate, key));
  }

  /**
   * Takes up the files if they have changed, and says whether they had.
   *
   * @throws IOException if they cannot be used; the earlier ones then stay in force
   */
  public synchronized boolean reload() throws IOException {
    List<String> now = read(files);
    if (now.equals(contents)) {
      return false;
    }
    contexts = build(files, now);
    contents = now;
    return true;
  }

  /** Sockets that show a certificate to a server that asks for one. */
  public static SocketFactory socketsWithCertificate(Path authorities, Path certificate, Path key)
      throws IOException {
    List<String> pem = read(List.of(authorities, certificate, key));
    try {
      SslContextBuilder builder =
          SslContextBuilder.forClient()
              .trustManager(stream(pem.get(0)))
              .keyManager(stream(pem.get(1)), stream(pem.get(2)));
      return ((JdkSslContext) finish(builder)).context().getSocketFactory();
    } catch (IllegalArgumentException e) {
      throw new IOException(
          "%s, %s and %s must hold authorities, a certificate and its key, in PEM form"
              .formatted(authorities, certificate, key),
          e);
    }
  }

  /** For a connection that this server has accepted. */
  public SslHandler serverHandler(ByteBufAllocator allocator) {
    SslContext server = contexts.server();
    if (server == null) {
      throw new IllegalStateException("there is no certificate to serve with");
    }
    return prompt(server.newHandler(allocator));
  }

  /** For a connection to a server, whose certificate must name the host of {@code address}. */
  public SslHandler clientHandler(ByteBufAllocator allocator, Address address) {
    return prompt(contexts.client().newHandler(allocator, address.host(), address.port()));
  }

  /** Trusts the authorities, as they are now. */
  public SSLContext clientContext() {
    return ((JdkSslContext) contexts.client()).context();
  }

  /** An unconnected socket that will check the server's certificate for the name it is given. */
  public static Socket socket(SocketFactory factory) throws IOException {
    SSLSocket socket = (SSLSocket) factory.createSocket();
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    return socket;
  }

  /** The innermost cause, which is where the JDK says what is wrong with a certificate. */
  public static String reason(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null ? String.valueOf(failure.getMessage()) : reason(cause);
  }

  /** A peer that has stopped reading must not hold up the closing of its connection. */
  private static SslHandler prompt(SslHandler handler) {
    handler.setCloseNotifyFlushTimeoutMillis(CLOSE_TIMEOUT_MILLIS);
    return handler;
  }

  private static List<String> read(List<Path> files) throws IOException {
    List<String> contents = new ArrayList<>();
    for (Path file : files) {
      try (InputStream in = Files.newInputStream(file)) {
        contents.add(new String(in.readNBytes(LONGEST_FILE), ISO_8859_1));
      } catch (NoSuchFileException e) {
        throw new IOException("cannot read " + file + ": there is no such file", e);
      } catch (AccessDeniedException e) {
        throw new IOException("cannot read " + file + ": permission denied", e);
      } catch (IOException e) {
        throw new IOException("cannot read " + file + ": " + e.getMessage(), e);
      }
    }
    return contents;
  }

  private static Contexts build(List<Path> files, List<String> contents) throws IOException {
    SslContextBuilder trusting;
    try {
      trusting = SslContextBuilder.forClient().trustManager(stream(contents.get(0)));
    } catch (IllegalArgumentException e) {
      throw new IOException(files.get(0) + " must hold certificates in PEM form", e);
    }
    SslContext client = finish(trusting.endpointIdentificationAlgorithm("HTTPS"));
    if (files.size() == 1) {
      return new Contexts(client, null);
    }
    String pair = files.get(1) + " and " + files.get(2);
    try {
      SslContext server =
          SslContextBuilder.forServer(stream(contents.get(1)), stream(contents.get(2)))
              .sslProvider(providerFor(contents.get(1)))
              .protocols(PROTOCOLS)
              .build();
      rehearse(finish(trusting.endpointIdentificationAlgorithm(null)), server);
      return new Contexts(client, server);
    } catch (IllegalArgumentException | CertificateException e) {
      throw new IOException(
          pair + " must hold a certificate and an unencrypted key, in PEM form", e);
    } catch (SSLException e) {
      throw new IOException(
          "%s are not a current pair from an authority in %s: %s"
              .formatted(pair, files.get(0), reason(e)),
          e);
    }
  }

  /** BoringSSL, which Netty prefers where it loads, is much faster but takes fewer kinds of key. */
  private static SslProvider providerFor(String pem) throws CertificateException {
    InputStream first = stream(pem.substring(Math.max(0, pem.indexOf(CERTIFICATE))));
    Certificate own = CertificateFactory.getInstance("X.509").generateCertificate(first);
    return BORING_SSL_KEYS.contains(own.getPublicKey().getAlgorithm())
        ? SslContext.defaultServerProvider()
        : SslProvider.JDK;
  }

  private static SslContext finish(SslContextBuilder builder) throws SSLException {
    return builder.sslProvider(SslProvider.JDK).protocols(PROTOCOLS).build();
  }

  /** A handshake in memory shows all that a peer would object to, and spares the first its cost. */
  private static void rehearse(SslContext client, SslContext server) throws SSLException {
    SslHandler dialing = client.newHandler(ByteBufAllocator.DEFAULT);
    EmbeddedChannel from = new EmbeddedChannel(dialing);
    EmbeddedChannel to = new EmbeddedChannel(server.newHandler(ByteBufAllocator.DEFAULT));
    try {
      converse(from, to);
    } catch (RuntimeException e) {
      throw new SSLException(e);
    }
  }

  /** Passes bytes between two channels until the first has no more to say, and closes both. */
  public static void converse(EmbeddedChannel from, EmbeddedChannel to) {
    try {
      while (!from.outboundMessages().isEmpty()) {
        relay(from, to);
        relay(to, from);
      }
    } finally {
      List.of(from, to).forEach(end -> end.close().addListener(closed -> end.releaseOutbound()));
    }
  }

  private static void relay(EmbeddedChannel from, EmbeddedChannel to) {
    for (Object bytes = from.readOutbound(); bytes != null; bytes = from.readOutbound()) {
      to.writeInbound(bytes);
    }
  }

  /** Pasted files have blanks around their lines, which OpenSSL allows and Netty does not. */
  private static InputStream stream(String content) {
    String bare = content.lines().map(String::strip).collect(Collectors.joining("\n", "", "\n"));
    return new ByteArrayInputStream(bare.getBytes(ISO_8859_1));
  }
}
