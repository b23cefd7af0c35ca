/** What crosses the wire. The servers run on the class path; only the client needs this module. */
@SuppressWarnings({"module", "exports"}) // The client is built later, and reads Netty by itself.
module io.holdfast.protocol {
  requires io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.common;
  requires io.netty.handler;
  requires io.netty.transport;
  requires io.netty.transport.classes.epoll;
  requires io.netty.transport.classes.kqueue;
  requires org.slf4j;
  requires static com.fasterxml.jackson.databind;
  requires static org.jspecify;

  exports io.holdfast.protocol;
  exports io.holdfast.protocol.resp;
  exports io.holdfast.protocol.cluster to
      io.holdfast.client;
  exports io.holdfast.protocol.link to
      io.holdfast.client;
}
