package io.holdfast.ops.bench;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Tls;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLParameters;

/** One connection's bytes, through TLS. */
final class TlsWire extends Wire {
  private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

  private final SSLEngine engine;
  private final ByteBuffer arrived;
  private final ByteBuffer leaving;

  /** Shakes hands, on a channel that is still blocking. */
  TlsWire(SocketChannel channel, Tls tls, Address server, ByteBuffer scratch) throws IOException {
    super(channel);
    engine = tls.clientContext().createSSLEngine(server.host(), server.port());
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    engine.setSSLParameters(parameters);
    int record = engine.getSession().getPacketBufferSize();
    arrived = ByteBuffer.allocate(2 * record);
    leaving = ByteBuffer.allocate(record).limit(0);
    engine.beginHandshake();
    while (engine.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING) {
      if (engine.getHandshakeStatus() == HandshakeStatus.NEED_WRAP) {
        write(NOTHING);
      } else {
        read(scratch.clear());
      }
    }
  }

  @Override
  boolean write(ByteBuffer bytes) throws IOException {
    while (!leaving.hasRemaining() || super.write(leaving)) {
      if (!bytes.hasRemaining() && engine.getHandshakeStatus() != HandshakeStatus.NEED_WRAP) {
        return true;
      }
      finish(engine.wrap(bytes, leaving.clear()));
      leaving.flip();
    }
    return false;
  }

  @Override
  void read(ByteBuffer into) throws IOException {
    super.read(arrived);
    arrived.flip();
    while (arrived.hasRemaining() && finish(engine.unwrap(arrived, into)).bytesConsumed() > 0) {
      if (engine.getHandshakeStatus() == HandshakeStatus.NEED_WRAP) {
        write(NOTHING);
      }
    }
    arrived.compact();
  }

  private SSLEngineResult finish(SSLEngineResult result) throws IOException {
    if (result.getStatus() == SSLEngineResult.Status.CLOSED) {
      throw new IOException("the server closed a connection");
    }
    while (engine.getHandshakeStatus() == HandshakeStatus.NEED_TASK) {
      engine.getDelegatedTask().run();
    }
    return result;
  }
}
