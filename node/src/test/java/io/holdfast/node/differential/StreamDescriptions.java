package io.holdfast.node.differential;

import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.stream.IntStream;

/** Compares what XINFO and XPENDING say, whose times depend on when each server was asked. */
final class StreamDescriptions {
  private static final long SLACK_MILLIS = 60_000;
  private static final long LEAST_DATE = 1_000_000_000_000L;

  private StreamDescriptions() {}

  static boolean agree(Resp one, Resp other) {
    if (one instanceof Resp.Aggregate a && other instanceof Resp.Aggregate b) {
      return a.getClass() == b.getClass()
          && a.items().size() == b.items().size()
          && IntStream.range(0, a.items().size()).allMatch(i -> agree(a.items(), b.items(), i));
    }
    return one.equals(other);
  }

  private static boolean agree(List<Resp> ours, List<Resp> theirs, int i) {
    if (!(ours.get(i) instanceof Resp.Int(long a) && theirs.get(i) instanceof Resp.Int(long b))) {
      return agree(ours.get(i), theirs.get(i));
    }
    String label = i > 0 && ours.get(i - 1) instanceof Resp.Bulk word ? word.asText() : "";
    boolean ofPendingEntry = ours.size() == 4 && i == 2;
    boolean isTime =
        a > LEAST_DATE || ofPendingEntry || label.equals("idle") || label.equals("inactive");
    return label.startsWith("radix-tree")
        || ((isTime && a >= 0 && b >= 0) ? Math.abs(a - b) <= SLACK_MILLIS : a == b);
  }
}
