package io.holdfast.protocol.resp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.MessageToByteEncoder;

/** Writes values in RESP2 or RESP3, alone or as one connection's Netty handler. */
public final class RespEncoder extends MessageToByteEncoder<Resp> {
  static final short CRLF = '\r' << 8 | '\n';

  private int version = 2;

  /** Returns the protocol version in use: 2 until it is changed. */
  public int version() {
    return version;
  }

  /** Sets the version for later writes. Call it on the channel's event loop. */
  public void version(int version) {
    this.version = version;
  }

  @Override
  protected void encode(ChannelHandlerContext context, Resp value, ByteBuf out) {
    write(value, version, out);
  }

  /** Writes a value; under version 2, the kinds that it lacks take their RESP2 form. */
  public static void write(Resp value, int version, ByteBuf out) {
    boolean resp3 = version == 3;
    if (value instanceof Resp.Aggregate aggregate) {
      char type = resp3 ? typeOf(aggregate) : '*';
      int size = aggregate.items().size();
      line(type, Integer.toString(type == '%' ? size / 2 : size), out);
      aggregate.items().forEach(item -> write(item, version, out));
    } else if (value instanceof Resp.Simple simple) {
      line('+', simple.text(), out);
    } else if (value instanceof Resp.Err error) {
      line('-', error.message(), out);
    } else if (value instanceof Resp.Nil nil) {
      String spelling = resp3 ? "_" : nil == Resp.Nil.ARRAY ? "*-1" : "$-1";
      out.writeBytes(spelling.getBytes(US_ASCII)).writeShort(CRLF);
    } else if (resp3 && value instanceof Resp.Bool bool) {
      line('#', bool.value() ? "t" : "f", out);
    } else if (value instanceof Resp.Int || value instanceof Resp.Bool) {
      line(':', value.asText(), out);
    } else if (resp3 && value instanceof Resp.Real) {
      line(',', value.asText(), out);
    } else if (resp3 && value instanceof Resp.BigNumber) {
      line('(', value.asText(), out);
    } else if (resp3 && value instanceof Resp.Verbatim verbatim) {
      string('=', (verbatim.format() + ':' + verbatim.text()).getBytes(UTF_8), out);
    } else {
      string('$', value.asBytes(), out);
    }
  }

  private static char typeOf(Resp.Aggregate aggregate) {
    if (aggregate instanceof Resp.Pairs) {
      return '%';
    } else if (aggregate instanceof Resp.Members) {
      return '~';
    }
    return aggregate instanceof Resp.Push ? '>' : '*';
  }

  /** Line breaks become spaces, so that echoed input cannot forge a reply. */
  private static void line(char type, String text, ByteBuf out) {
    out.writeByte(type).writeCharSequence(text.replace('\r', ' ').replace('\n', ' '), UTF_8);
    out.writeShort(CRLF);
  }

  private static void string(char type, byte[] bytes, ByteBuf out) {
    line(type, Integer.toString(bytes.length), out);
    out.writeBytes(bytes).writeShort(CRLF);
  }
}
