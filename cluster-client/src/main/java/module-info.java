/** The Java client of Holdfast. A module that uses its JSON codec must also require Jackson. */
module io.holdfast.client {
  requires transitive io.holdfast.protocol;
  requires com.github.benmanes.caffeine;
  requires io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.common;
  requires io.netty.handler;
  requires io.netty.transport;
  requires org.slf4j;
  requires static com.fasterxml.jackson.databind;
  requires static org.jspecify;

  exports io.holdfast.client;
}
