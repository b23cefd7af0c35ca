package io.holdfast.node.fuzz;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.exec.Batch;
import io.holdfast.node.memory.GuardedBytes;
import io.holdfast.node.resp.RequestParser;
import io.holdfast.protocol.resp.RespException;
import io.holdfast.protocol.resp.RespParser;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Both RESP parsers: the node's, which reads native memory, and that of sentinels and the client.
 * The node's must also find the same requests however the bytes are cut up.
 */
public final class RespTarget {
  private static final GuardedBytes INPUT = new GuardedBytes();
  private static final int LONGEST_MESSAGE = 1 << 20;

  private RespTarget() {}

  /** Starting the node is slow under instrumentation, and must not count as an input's time. */
  public static void fuzzerInitialize() throws IOException {
    Subject.get();
  }

  public static void fuzzerTestOneInput(byte[] data) throws IOException {
    int step = 1 + data.length % 23;
    boolean authenticated = data.length % 5 != 0;
    List<List<String>> whole = requests(data, data.length, authenticated);
    List<List<String>> cut = requests(data, step, authenticated);
    if (!whole.equals(cut)) {
      throw new AssertionError("whole: " + whole + ", in pieces of " + step + ": " + cut);
    }
    drain(RespParser.forRequests(LONGEST_MESSAGE), data);
    drain(RespParser.forReplies(LONGEST_MESSAGE), data);
  }

  /** The requests before the first malformed one. */
  private static List<List<String>> requests(byte[] data, int step, boolean authenticated)
      throws IOException {
    RequestParser parser = new RequestParser(Subject.get().engine().table());
    Batch batch = Subject.get().executor().batch();
    List<List<String>> requests = new ArrayList<>();
    int consumed = 0;
    for (int arrived = 0; arrived < data.length; ) {
      arrived = Math.min(data.length, arrived + step);
      do {
        long start = INPUT.place(data, consumed, arrived);
        try {
          parser.parse(start, INPUT.end(), authenticated, batch);
        } catch (CommandException _) {
          return requests;
        }
        for (int i = 0; i < batch.size(); i++) {
          if (batch.end(i) <= start || batch.end(i) > INPUT.end()) {
            throw new AssertionError("request " + requests.size() + " ends outside the input");
          }
          requests.add(words(batch.args(i)));
          consumed += (int) (batch.end(i) - start);
          start = batch.end(i);
        }
      } while (batch.size() > 0 && consumed < arrived);
    }
    return requests;
  }

  private static List<String> words(Args args) {
    List<String> words = new ArrayList<>();
    for (int i = 0; i < args.count(); i++) {
      words.add(args.text(i));
    }
    return words;
  }

  private static void drain(RespParser parser, byte[] data) {
    ByteBuf in = Unpooled.wrappedBuffer(data);
    try {
      for (int messages = 1; parser.parse(in) != null; messages++) {
        if (messages > in.readerIndex()) {
          throw new AssertionError("a message came from no bytes");
        }
      }
    } catch (RespException _) {
      // The proper end of a malformed input.
    }
  }
}
