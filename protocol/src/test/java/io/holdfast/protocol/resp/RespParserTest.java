package io.holdfast.protocol.resp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RespParserTest {
  private static final Resp EVERY_KIND =
      Resp.array(
          Resp.Simple.OK,
          new Resp.Err("ERR no"),
          Long.MIN_VALUE,
          Long.MAX_VALUE,
          "",
          "é\r\n".repeat(30_000),
          Resp.Nil.BULK,
          new Resp.Real(Double.NEGATIVE_INFINITY),
          new Resp.Bool(true),
          new Resp.BigNumber(BigInteger.TEN.pow(30)),
          new Resp.Verbatim("txt", "hi"),
          Map.of("k", List.of()),
          new Resp.Members(List.of(new Resp.Real(1.5))),
          Resp.push("message", 1));

  @Test
  void readsBackEveryKindHoweverItIsCut() {
    for (int step : new int[] {1, 2, 7, 4096, 1 << 20}) {
      assertThat(decode(RespParser.forReplies(1 << 20), encode(EVERY_KIND, 3), step))
          .containsExactly(EVERY_KIND);
    }
  }

  @Test
  void writesResp2Forms() {
    Resp value = Resp.array(Map.of("k", new Resp.Bool(true)), new Resp.Real(2), Resp.Nil.ARRAY);
    assertThat(encode(value, 2)).isEqualTo("*3\r\n*2\r\n$1\r\nk\r\n:1\r\n$1\r\n2\r\n*-1\r\n");
    assertThat(encode(new Resp.Err("ERR a\r\n+OK"), 2)).isEqualTo("-ERR a  +OK\r\n");
  }

  @Test
  void skipsAttributes() {
    assertThat(decode(RespParser.forReplies(99), "*1\r\n|1\r\n+a\r\n+b\r\n:7\r\n", 1))
        .containsExactly(Resp.array(7));
  }

  @Test
  void readsInlineAndMultibulkRequests() {
    String wire = "\r\n*0\r\nset \"a\\x41\\n\" 'it\\'s\\n'  \"\"\n*1\r\n$4\r\nPING\r\n";
    assertThat(decode(RespParser.forRequests(99), wire, 3))
        .containsExactly(Resp.command("set", "aA\n", "it's\\n", ""), Resp.command("PING"));
  }

  @Test
  void namesWhatIsWrongWithARequest() {
    Map.of(
            "get \"a\"b\r\n",
            "unbalanced quotes in request",
            "get 'a\r\n",
            "unbalanced quotes in request",
            "*1\r\n:1\r\n",
            "expected '$', got ':'",
            "*x\r\n",
            "invalid multibulk length",
            "*1\r\n$-1\r\n",
            "invalid bulk length",
            "*1\r\n$18446744073709551617\r\n",
            "invalid bulk length",
            "*1\r\n$1\r\nabc",
            "expected CRLF",
            "*2\r\n$90\r\n",
            "value is larger than 99 bytes",
            "a".repeat(70_000),
            "too big inline request")
        .forEach(
            (wire, cause) ->
                assertThatThrownBy(() -> decode(RespParser.forRequests(99), wire, 5))
                    .hasRootCauseMessage(cause));
  }

  @Test
  void boundsNesting() {
    assertThatThrownBy(() -> decode(RespParser.forReplies(9999), "*1\r\n".repeat(200), 5))
        .hasRootCauseMessage("nested deeper than 128");
  }

  private static String encode(Resp value, int version) {
    ByteBuf out = Unpooled.buffer();
    RespEncoder.write(value, version, out);
    return out.toString(UTF_8);
  }

  private static List<Object> decode(RespParser parser, String wire, int step) {
    EmbeddedChannel channel = new EmbeddedChannel(new RespDecoder(parser));
    byte[] bytes = wire.getBytes(UTF_8);
    for (int at = 0; at < bytes.length; at += step) {
      channel.writeInbound(Unpooled.copiedBuffer(bytes, at, Math.min(step, bytes.length - at)));
    }
    return List.copyOf(channel.inboundMessages());
  }
}
