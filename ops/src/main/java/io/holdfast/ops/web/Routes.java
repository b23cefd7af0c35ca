package io.holdfast.ops.web;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.FORBIDDEN;
import static io.netty.handler.codec.http.HttpResponseStatus.METHOD_NOT_ALLOWED;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;
import static io.netty.handler.codec.http.HttpResponseStatus.UNAUTHORIZED;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.protocol.Credentials;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Who may see what. Health is open to all, since probes carry no password.
 *
 * @param site null while the server starts
 */
record Routes(Credentials credentials, @Nullable Site site) {
  /** The sentinels, too, give one command a minute before they call a node wedged. */
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(1);

  private static final String STARTING = "it is starting";
  private static final String BASIC = "Basic ";

  /** Hosts that no web site can point at this machine through its own DNS. */
  private static final Pattern PLAIN_HOST =
      Pattern.compile("(?i)(localhost|[\\d.]*|\\[[\\p{XDigit}:.]+])(:\\d+)?");

  Page answer(HttpRequest request, String host) {
    if (request.decoderResult().isFailure()) {
      return Page.line(BAD_REQUEST, "the request is malformed or too long");
    }
    if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
      return Page.line(METHOD_NOT_ALLOWED, "this port is read-only");
    }
    String path;
    Map<String, List<String>> query;
    try {
      QueryStringDecoder target = new QueryStringDecoder(request.uri());
      path = target.path();
      query = target.parameters();
    } catch (IllegalArgumentException e) {
      return Page.line(BAD_REQUEST, "the address has a malformed escape");
    }
    return switch (path) {
      case "/health/live" -> verdict("live", whyNotLive());
      case "/health/ready" -> verdict("ready", whyNotReady());
      default -> guarded(request, host, path, query);
    };
  }

  private Page guarded(
      HttpRequest request, String host, String path, Map<String, List<String>> query) {
    if (credentials.hasPassword()) {
      if (!presentsPassword(request.headers().get(HttpHeaderNames.AUTHORIZATION, ""), host)) {
        return Page.line(UNAUTHORIZED, "this needs the password, under any user name");
      }
    } else if (!PLAIN_HOST.matcher(request.headers().get(HttpHeaderNames.HOST, "")).matches()) {
      return Page.line(FORBIDDEN, "with no password set, ask for localhost or an IP address");
    }
    if (site == null) {
      return Page.line(SERVICE_UNAVAILABLE, STARTING);
    }
    if (path.equals("/metrics")) {
      Metrics metrics = new Metrics();
      metrics.flag("holdfast_ready", "Whether /health/ready succeeds.", whyNotReady() == null);
      site.measure(metrics);
      metrics.addProcess();
      return metrics.page();
    }
    return site.page(path, query)
        .orElseGet(() -> Page.line(NOT_FOUND, "see /metrics, /health/live and /health/ready"));
  }

  private boolean presentsPassword(String header, String host) {
    if (!header.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
      return false;
    }
    try {
      byte[] decoded = Base64.getDecoder().decode(header.substring(BASIC.length()).strip());
      String[] login = new String(decoded, UTF_8).split(":", 2);
      if (login.length < 2 || !credentials.acceptsPassword(login[1].getBytes(UTF_8))) {
        return false;
      }
      credentials.noteLogin(host, true, login[1].getBytes(UTF_8)).end();
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private @Nullable String whyNotLive() {
    return site != null && site.silence().compareTo(LONGEST_SILENCE) > 0
        ? "a thread has been stuck for over a minute"
        : null;
  }

  private @Nullable String whyNotReady() {
    if (site == null) {
      return STARTING;
    }
    String dead = whyNotLive();
    return dead != null ? dead : site.whyNotReady();
  }

  private static Page verdict(String state, @Nullable String whyNot) {
    return whyNot == null
        ? Page.line(OK, state)
        : Page.line(SERVICE_UNAVAILABLE, "not " + state + ": " + whyNot);
  }
}
