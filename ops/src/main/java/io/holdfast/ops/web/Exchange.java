package io.holdfast.ops.web;

import static io.netty.handler.codec.http.HttpResponseStatus.INTERNAL_SERVER_ERROR;
import static io.netty.handler.codec.http.HttpResponseStatus.METHOD_NOT_ALLOWED;
import static io.netty.handler.codec.http.HttpResponseStatus.UNAUTHORIZED;

import io.holdfast.protocol.Sightings;
import io.holdfast.protocol.link.Channels;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection: it reads a request's head, answers it and closes. */
final class Exchange extends SimpleChannelInboundHandler<HttpObject> {
  private static final Logger LOG = LoggerFactory.getLogger(Exchange.class);

  /** A browser sends the cookies of everything else on the same host. */
  private static final int LONGEST_HEAD = 64 << 10;

  /** Nothing from another origin, no inline script, and no way to write markup from a script. */
  private static final String POLICY =
      "default-src 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'";

  private final Routes routes;
  private final String host;
  private boolean answered;

  private Exchange(Routes routes, String host) {
    this.host = host;
    this.routes = routes;
  }

  static void begin(Channel channel, Routes routes) {
    HttpDecoderConfig limits = new HttpDecoderConfig().setMaxHeaderSize(LONGEST_HEAD);
    channel
        .pipeline()
        .addLast(new HttpServerCodec(limits), new Exchange(routes, Sightings.hostOf(channel)));
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
    if (part instanceof HttpRequest request && !answered) {
      answered = true;
      context.channel().config().setAutoRead(false);
      context.writeAndFlush(response(answer(request))).addListener(ChannelFutureListener.CLOSE);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    Channels.close(context.channel());
  }

  private Page answer(HttpRequest request) {
    try {
      return routes.answer(request, host);
    } catch (RuntimeException e) {
      LOG.error("Could not answer an HTTP request", e);
      return Page.line(INTERNAL_SERVER_ERROR, "internal error: see the log");
    }
  }

  private static FullHttpResponse response(Page page) {
    FullHttpResponse response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, page.status(), Unpooled.wrappedBuffer(page.body()));
    HttpHeaders headers = response.headers();
    headers.set(HttpHeaderNames.CONTENT_TYPE, page.type());
    headers.setInt(HttpHeaderNames.CONTENT_LENGTH, page.body().length);
    headers.set(HttpHeaderNames.CONNECTION, "close");
    headers.set(HttpHeaderNames.CACHE_CONTROL, "no-store");
    headers.set(HttpHeaderNames.CONTENT_SECURITY_POLICY, POLICY);
    headers.set("x-content-type-options", "nosniff");
    if (page.status().equals(UNAUTHORIZED)) {
      headers.set(HttpHeaderNames.WWW_AUTHENTICATE, "Basic realm=\"Holdfast\", charset=\"UTF-8\"");
    } else if (page.status().equals(METHOD_NOT_ALLOWED)) {
      headers.set(HttpHeaderNames.ALLOW, "GET, HEAD");
    }
    return response;
  }
}
